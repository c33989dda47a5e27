"""From the roots' hidden states to outputs. The softmax that follows is in ``losses.py``."""

from collections.abc import Callable

import numpy as np

from rlstm.backend import Array, xp_of
from rlstm.network.activations import activation, dropout, tanh
from rlstm.network.linear import Linear
from rlstm.network.parameters import Layer, Parameter


class RelatednessHead(Layer):
    """Eq. 7: compares two vectors of width d through ``hidden`` units, and scores K classes.

    Eq. 7 is symmetric. ``ordered`` adds the term D (h_l - h_r), which tells the two apart.
    """

    def __init__(
        self,
        d: int,
        hidden: int,
        K: int,
        rng: np.random.Generator,
        squash: str = "sigmoid",
        dropout: float = 0.0,
        ordered: bool = False,
    ) -> None:
        self.U = Parameter.uniform(rng, 2 * d, (hidden, d), "U")
        self.V = Parameter.uniform(rng, 2 * d, (hidden, d), "V")
        self.b_h = Parameter.uniform(rng, 2 * d, (hidden,), "b_h")
        self.output = Linear(hidden, K, rng, "W", "b_p")
        self.D = Linear(d, hidden, rng, "D") if ordered else None
        self.squash, self.dropout = activation(squash), dropout

    def forward(
        self, h_l: Array, h_r: Array, rng: np.random.Generator | None = None
    ) -> tuple[Array, Callable[[Array], tuple[Array, Array]]]:
        """(B, d) and (B, d) -> logits (B, K). ``rng`` turns dropout on, for training."""
        U, V, b_h = self.U, self.V, self.b_h
        product, difference = h_l * h_r, h_l - h_r
        distance = abs(difference)
        a = product @ U.value.T + distance @ V.value.T + b_h.value
        h_s = self.squash.apply(a + self.D(difference) if self.D else a)
        kept, back_dropout = dropout(h_s, self.dropout, rng)

        def backprop(dlogits: Array) -> tuple[Array, Array]:
            da = back_dropout(self.output.backward(kept, dlogits)) * self.squash.slope(h_s)
            U.grad += da.T @ product
            V.grad += da.T @ distance
            b_h.grad += da.sum(axis=0)
            dproduct = da @ U.value
            ddifference = (da @ V.value) * xp_of(da).sign(difference)
            if self.D:
                ddifference += self.D.backward(difference, da)
            return dproduct * h_r + ddifference, dproduct * h_l - ddifference

        return self.output(kept), backprop


class SentenceHead(Layer):
    """Eq. 10: scores K classes from one vector of width d."""

    def __init__(self, d: int, K: int, rng: np.random.Generator, dropout: float = 0.0) -> None:
        self.output, self.dropout = Linear(d, K, rng, "W", "b"), dropout

    def forward(
        self, h: Array, rng: np.random.Generator | None = None
    ) -> tuple[Array, Callable[[Array], tuple[Array]]]:
        """(B, d) -> logits (B, K). ``rng`` turns dropout on, for training."""
        kept, back_dropout = dropout(h, self.dropout, rng)
        return self.output(kept), lambda dy: (back_dropout(self.output.backward(kept, dy)),)


class ProjectionHead(Layer):
    """TreeDict's last layer: y = tanh(W h + b), in the space of the word vectors."""

    def __init__(self, d: int, n: int, rng: np.random.Generator, dropout: float = 0.0) -> None:
        self.linear = SentenceHead(d, n, rng, dropout)

    def forward(
        self, h: Array, rng: np.random.Generator | None = None
    ) -> tuple[Array, Callable[[Array], tuple[Array]]]:
        a, back = self.linear.forward(h, rng)
        y = tanh(a)
        return y, lambda dy: back(dy * (1 - y * y))
