"""The Typed Dependency Tree-LSTM: the relation gate, the cell and the engine, put together."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlstm.backend import Array, backend_of
from rlstm.errors import InputError
from rlstm.network.engine import Cell, propagate
from rlstm.network.gate import RelationGate
from rlstm.network.lstm import RelationGatedLSTM
from rlstm.network.parameters import Layer
from rlstm.structure.forest import Forest
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Schedule


class TreeLSTM(Layer):
    """Turns graphs with an input of width n at each node into vectors of width d.

    Without ``relations`` the gate is off (r = 1), which is the untyped model of eq. 2.
    ``g`` and ``spread`` are the settings of ``RelationGate``. ``cell`` takes the place of eq. 6.
    """

    def __init__(
        self,
        n: int,
        d: int,
        rng: np.random.Generator,
        relations: Relations | None = None,
        g: str = "sigmoid",
        spread: float = 0.0,
        cell: Cell | None = None,
    ) -> None:
        self.n, self.d, self.relations = n, d, relations or Relations([])
        self.cell = cell or RelationGatedLSTM(n, d, rng)
        self.gate = RelationGate(len(relations), d, rng, g, spread) if relations else None

    def schedule(self, graphs: Sequence[DAG]) -> Schedule:
        """The graphs as one batch, whose x has a row for each of their words, in order."""
        backend = backend_of(self.cell.W.W.value)
        return Forest(graphs, self.relations).batch(np.arange(len(graphs)), backend)[0]

    def encode(self, graph: DAG, x: Array) -> Array:
        """The vector (d,) of one graph, whose word t has the input ``x[t - 1]``."""
        return self.forward(self.schedule([graph]), x)[0][0]

    def forward(self, schedule: Schedule, x: Array) -> tuple[Array, Callable[..., Array | None]]:
        """Each sentence's vector (B, d): the hidden state on its edge into ROOT."""
        (h, _), back_states = self.states(schedule, x)

        def backprop(dy: Array, need_dx: bool = True) -> Array | None:
            return back_states(schedule.to_edges(dy), need_dx=need_dx)

        return schedule.outputs(h), backprop

    def states(self, schedule: Schedule, x: Array) -> tuple[Any, Callable[..., Array | None]]:
        """Every edge's h and every node's state, as from ``propagate``. Backprop returns dx."""
        xp = schedule.backend.xp
        x, expected = xp.asarray(x), (schedule.plan.n_inputs, self.n)
        if x.shape != expected:
            raise InputError(f"x has the shape {x.shape}, but this batch needs {expected}")
        if self.gate:
            r, back_gate = self.gate.forward(schedule.relation)
        else:
            r = self.cell.without_gate(schedule, self.d, x.dtype)
        states, back_cell = propagate(self.cell, schedule, x, r)

        def backprop(dh: Array, dstate: Any = None, need_dx: bool = True) -> Array | None:
            dx, dr = back_cell(dh, dstate, need_dx)
            if self.gate:
                back_gate(dr)
            return dx

        return states, backprop
