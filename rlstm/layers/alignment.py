"""Compares two trees word by word: attend, compare, pool (after Parikh et al., 2016)."""

from collections.abc import Callable

import numpy as np

from rlstm.backend import Array, xp_of
from rlstm.layers.pooling import mean, smooth_maximum
from rlstm.network.activations import dropout, tanh
from rlstm.network.cosine import unit
from rlstm.network.linear import Linear
from rlstm.network.parameters import Layer, Parameter
from rlstm.structure.words import BatchWords, Padded

_COSINE_WEIGHT = 5  # in the attention, beside the states' dot product


def attend(h: Array, u: Array, table: Padded) -> tuple[Array, Array, Callable[[Array], Array]]:
    """For each word of the table: its counterpart g in the other sentence, and its best cosine.

    g is a mean of the other sentence's h, weighted by softmax(h · h' + 5 u · u').
    """
    xp = xp_of(h)
    H, U = (v.take(table.words, axis=0).reshape(-1, table.L, v.shape[1]) for v in (h, u))
    H_other, cosines = _other(H), U @ _other(U).swapaxes(1, 2)
    S = H @ H_other.swapaxes(1, 2) + _COSINE_WEIGHT * cosines  # (2b, L, L)
    A = xp.exp(S - S.max(axis=2, keepdims=True))
    A *= xp.arange(table.L) < _other(table.lengths)[:, None, None]
    A /= A.sum(axis=2, keepdims=True)

    def unpadded(cells: Array) -> Array:
        return cells.reshape(-1, cells.shape[2]).take(table.cells, axis=0)

    def backprop(dg: Array) -> Array:
        dG = xp.zeros((len(table.words), h.shape[1]), h.dtype)
        dG[table.cells] = dg
        dG = dG.reshape(H.shape)
        dA = dG @ H_other.swapaxes(1, 2)
        dS = A * (dA - (dA * A).sum(axis=2, keepdims=True))
        return unpadded((dS + _other(dS).swapaxes(1, 2)) @ H_other + _other(A.swapaxes(1, 2) @ dG))

    return unpadded(A @ H_other), unpadded(cosines.max(axis=2, keepdims=True)), backprop


def _other(by_sentence: Array) -> Array:
    """In each sentence's place, the one that it is paired with."""
    b = len(by_sentence) // 2
    return xp_of(by_sentence).concatenate([by_sentence[b:], by_sentence[:b]])


class Aligner(Layer):
    """Scores K classes for each pair, from states of width d, through layers of width m.

    It also sees how well the word vectors match, as a given: no gradient goes back to them.
    Unless it is ``ordered``, it is symmetric.
    """

    def __init__(
        self, d: int, m: int, K: int, rng: np.random.Generator, dropout: float, ordered: bool
    ) -> None:
        self.compare = Linear(3 * d + 4, m, rng, "W_c", "b_c")
        self.hidden = Linear(4 * m, m, rng, "W_s", "b_s")
        self.output = Linear(m, K, rng, "W", "b")
        self.W_m = Parameter(np.zeros((K, 3)), "W_m")
        self.dropout, self.ordered = dropout, ordered

    def forward(
        self, words: BatchWords, h: Array, x: Array, rng: np.random.Generator | None = None
    ) -> tuple[Array, Callable[[Array], Array]]:
        """h (T, d) and x (V, n) -> logits (B, K). Backprop returns dh."""
        xp, d, u = xp_of(h), h.shape[1], words.input.spread(unit(x)[0])
        g, match, back_tables = xp.empty_like(h), xp.empty((len(h), 1), h.dtype), []
        for table in words.pairs:
            g[table.own], match[table.own], back = attend(h, u, table)
            back_tables.append(back)

        miss = xp.concatenate([1 - match, (match < 0.999).astype(h.dtype)], axis=1)
        difference = h - g
        seen = xp.concatenate(
            [h, h * g, abs(difference), 2 * miss, 2 * miss * words.rarity], axis=1
        )
        v = tanh(self.compare(seen))

        (top, back_top), (average, back_average) = smooth_maximum(v, words), mean(v, words)
        p_l, p_r = xp.concatenate([top, average], axis=1).reshape(2, len(top) // 2, -1)
        sign = 1 if self.ordered else xp.sign(p_l - p_r)
        both = xp.concatenate([p_l + p_r, sign * (p_l - p_r)], axis=1)
        both, back_dropout = dropout(both, self.dropout, rng)
        s, overlap = xp.maximum(self.hidden(both), 0), _overlap(words, u, miss)

        def backprop(dlogits: Array) -> Array:
            self.W_m.grad += dlogits.T @ overlap
            da_s = self.output.backward(s, dlogits) * (s > 0)
            dsum, dgap = _halves(back_dropout(self.hidden.backward(both, da_s)))
            dtop, daverage = _halves(xp.concatenate([dsum + sign * dgap, dsum - sign * dgap]))
            dseen = self.compare.backward(
                seen, (back_top(dtop) + back_average(daverage)) * (1 - v * v)
            )
            dproduct, ddifference = (
                dseen[:, d : 2 * d],
                dseen[:, 2 * d : 3 * d] * xp.sign(difference),
            )
            dh, dg = dseen[:, :d] + dproduct * g + ddifference, dproduct * h - ddifference
            for table, back in zip(words.pairs, back_tables, strict=True):
                dh[table.own] += back(dg.take(table.own, axis=0))
            return dh

        return self.output(s) + overlap @ self.W_m.value.T, backprop


def _halves(y: Array) -> tuple[Array, Array]:
    return y[:, : y.shape[1] // 2], y[:, y.shape[1] // 2 :]


def _overlap(words: BatchWords, u: Array, miss: Array) -> Array:
    """(B, 3): how much of a pair finds no near word, or no equal word; and its mean u's cosine.

    Rare words count most. These need no learning, so a few examples are enough to weigh them.
    """
    xp, weight = xp_of(u), words.rarity
    missed = mean(weight * miss, words)[0] / mean(weight, words)[0]
    m_l, m_r = missed.reshape(2, -1, 2)
    u_l, u_r = unit(mean(weight * u, words)[0])[0].reshape(2, len(m_l), -1)
    (far, unequal), cosine = _halves(m_l + m_r), (u_l * u_r).sum(axis=1, keepdims=True)
    # About centred, and large, so that their weights are the first to be learned.
    return 30 * xp.concatenate([2 * far - 1, unequal - 1, 4 * cosine - 3.2], axis=1)
