"""Two layers of LSTM. A sentence's vector is the last hidden states of both, side by side."""

from collections.abc import Callable

import numpy as np

from rlstm.backend import Array
from rlstm.network.encoder import TreeLSTM
from rlstm.network.parameters import Layer
from rlstm.structure.schedule import Schedule


class Stacked(Layer):
    def __init__(self, n: int, d: int, rng: np.random.Generator) -> None:
        self.lower, self.upper = TreeLSTM(n, d, rng), TreeLSTM(d, d, rng).prefixed("upper.")

    def forward(self, schedule: Schedule, x: Array) -> tuple[Array, Callable[..., Array | None]]:
        backend, layout, d = schedule.backend, schedule.layout, self.lower.d
        (h, _), back_lower = self.lower.states(schedule, x)
        # Without a gate, all the edges that leave a node carry the same h. It is the next input.
        (leaving,) = backend.upload(np.unique(layout.child, return_index=True)[1])
        above = Schedule(layout._replace(input=np.arange(schedule.n_nodes)), backend)
        y, back_upper = self.upper.forward(above, h.take(leaving, axis=0))

        def backprop(dy: Array, need_dx: bool = True) -> Array | None:
            dh = schedule.to_edges(dy[:, :d])
            dh[leaving] += back_upper(dy[:, d:])
            return back_lower(dh, need_dx=need_dx)

        return backend.xp.concatenate([schedule.outputs(h), y], axis=1), backprop
