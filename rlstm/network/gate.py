"""The relation gate, r = g(W_r z + b_r) (eq. 3)."""

from collections.abc import Callable

import numpy as np

from rlstm.backend import Array, backend_of
from rlstm.network.activations import activation
from rlstm.network.parameters import Layer, Parameter
from rlstm.structure.schedule import Groups


class RelationGate(Layer):
    """z is one-hot, so W_r z is a column of W_r (d, l). An unknown relation has z = 0.

    With ``spread``, W_r starts from N(0, spread²), so that relations differ from the first step.
    """

    def __init__(
        self, l: int, d: int, rng: np.random.Generator, g: str = "sigmoid", spread: float = 0.0
    ) -> None:
        self.g = activation(g)
        self.W = Parameter.uniform(rng, l, (d, l), "W_r")
        self.b = Parameter.uniform(rng, l, (d,), "b_r")
        if spread:
            self.W.value = rng.normal(0, spread, (d, l))

    def forward(self, relation: Array) -> tuple[Array, Callable[[Array], None]]:
        """The gate (E, d) of each edge, from its relation's number."""
        W, b, backend = self.W.value, self.b.value, backend_of(self.b.value)
        per_relation = self.g.apply(backend.xp.concatenate([W.T + b, b[None]]))  # (l + 1, d)
        edges = Groups(relation, len(per_relation), backend)

        def backprop(dr: Array) -> None:
            da = edges.sum(dr) * self.g.slope(per_relation)
            self.W.grad += da[:-1].T
            self.b.grad += da.sum(axis=0)

        return edges.spread(per_relation), backprop
