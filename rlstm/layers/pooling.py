"""From a row for each word (T, d) to a row for each phrase (P, d)."""

from collections.abc import Callable

import numpy as np

from rlstm.backend import Array, xp_of
from rlstm.network.activations import sigmoid
from rlstm.network.linear import Linear
from rlstm.network.parameters import Layer, Parameter
from rlstm.structure.words import BatchWords

BETA = 20


def mean(v: Array, words: BatchWords) -> tuple[Array, Callable[[Array], Array]]:
    y = words.phrase.sum(words.member.spread(v)) / words.sizes
    return y, lambda dy: words.member.sum(words.phrase.spread(dy / words.sizes))


def smooth_maximum(v: Array, words: BatchWords) -> tuple[Array, Callable[[Array], Array]]:
    """log(mean(exp(β v))) / β, for v within ±1. It nears the maximum as β grows."""
    e = xp_of(v).exp(BETA * v)
    m, back_mean = mean(e, words)
    return xp_of(v).log(m) / BETA, lambda dy: e * back_mean(dy / m)


class Pooling(Layer):
    """A phrase's vector: its head's h, the maximum of its words' h, and a weighted mean of their x.

    A word's weight is 2 σ(w_h · h + w_x · x), so the tree has a say in it.
    """

    def __init__(self, d: int, n: int) -> None:
        self.w_h, self.w_x = Parameter(np.zeros((d, 1)), "w_h"), Parameter(np.zeros((n, 1)), "w_x")
        self.width = 2 * d + n

    def pass_mean(self, layer: Linear) -> None:
        """Start a layer that takes these vectors off as one that returns their mean of x."""
        n = len(self.w_x.value)
        layer.W.value = np.eye(n, self.width, self.width - n)

    def forward(
        self, words: BatchWords, h: Array, x: Array
    ) -> tuple[Array, Callable[..., tuple[Array, Array | int]]]:
        w_h, w_x, d, x_t = self.w_h, self.w_x, h.shape[1], words.input.spread(x)
        gate = sigmoid(h @ w_h.value + x_t @ w_x.value)
        weight = 2 * gate
        top, back_top = smooth_maximum(h, words)
        mixed, back_mixed = mean(weight * x_t, words)

        def backprop(dy: Array, need_dx: bool = True) -> tuple[Array, Array | int]:
            dweighted = back_mixed(dy[:, 2 * d :])
            da = (dweighted * x_t).sum(axis=1, keepdims=True) * weight * (1 - gate)
            w_h.grad += h.T @ da
            w_x.grad += x_t.T @ da
            dh = words.head.sum(dy[:, :d]) + back_top(dy[:, d : 2 * d]) + da * w_h.value.T
            return dh, words.input.sum(weight * dweighted + da * w_x.value.T) if need_dx else 0

        return xp_of(h).concatenate([words.head.spread(h), top, mixed], axis=1), backprop
