"""The DT-RNN and SDT-RNN of Socher et al. (2014), with a matrix for each kind of edge.

h = tanh((W x + b + sum of l_k U[kind of k] h_k) / l), where l counts the words under a node.

The kind is the child's position (DT-RNN) or its relation (SDT-RNN). The state is (h, l).
"""

from typing import Any

import numpy as np

from rlstm.backend import Array, backend_of, xp_of
from rlstm.network.activations import tanh
from rlstm.network.engine import Arrays, Cell, EdgeBackprop, LeafBackprop, NodeBackprop
from rlstm.network.linear import Linear
from rlstm.network.parameters import Parameter
from rlstm.structure.schedule import Groups, Schedule


class RecursiveNet(Cell):
    def __init__(self, n: int, d: int, rng: np.random.Generator, kinds: int) -> None:
        self.W = Linear(n, d, rng, ["W"], ["b"])
        # Each kind's matrix, and one more for an unknown kind, is I + U / sqrt(d). Without that
        # scale, Adagrad's first step swamps the identity, and the net scores below a plain mean.
        self.U, self.scale = Parameter.uniform(rng, d, (kinds + 1, d, d), "U"), d**-0.5

    def without_gate(self, schedule: Schedule, d: int, dtype: Any) -> Array:
        """In place of a gate, each edge's kind, on the host."""
        return schedule.layout.relation

    def leaf(self, Wx: Array) -> tuple[Arrays, LeafBackprop]:
        h = tanh(Wx[0])
        return (h, xp_of(h).ones(h.shape, h.dtype)), lambda dstate: (dstate[0] * (1 - h * h),)

    def node(self, Wx: Array, message: Arrays, parent: Groups) -> tuple[Arrays, NodeBackprop]:
        _, Uh_k, l_k = message
        l = 1 + parent.sum(l_k)
        h = tanh((Wx[0] + parent.sum(l_k * Uh_k)) / l)

        def backprop(dstate: Arrays) -> tuple[Arrays, Arrays]:
            da, nothing = dstate[0] * (1 - h * h) / l, xp_of(h).zeros_like(l_k)
            return (da,), (nothing, parent.spread(da) * l_k, nothing)

        return (h, l), backprop

    def edge(self, state: Arrays, r: Array) -> tuple[Arrays, EdgeBackprop]:
        (h, l), U, kinds = state, self.U, np.unique(r).tolist()
        edges = backend_of(h).upload(*(np.flatnonzero(r == kind) for kind in kinds))
        Uh = h.copy()
        for kind, own in zip(kinds, edges, strict=True):
            Uh[own] += self.scale * h[own] @ U.value[kind].T

        def backprop(dmessage: Arrays) -> tuple[Arrays, float]:
            dh, dUh, dl = dmessage
            dh = dh + dUh
            for kind, own in zip(kinds, edges, strict=True):
                dproduct = self.scale * dUh[own]
                U.grad[kind] += dproduct.T @ h[own]
                dh[own] += dproduct @ U.value[kind]
            return (dh, dl), 0.0

        return (h, Uh, l), backprop
