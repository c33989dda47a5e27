"""Two ways in which the authors' programs differ from their printed equations."""

from collections.abc import Callable

from rlstm.backend import Array, xp_of
from rlstm.network.encoder import TreeLSTM
from rlstm.network.engine import Arrays, EdgeBackprop
from rlstm.network.lstm import RelationGatedLSTM
from rlstm.structure.schedule import Groups, Schedule


class WithoutOutputGate(RelationGatedLSTM):
    """o = 1, as in the program of Tai et al. (2015)."""

    def edge(self, state: Arrays, r: Array) -> tuple[Arrays, EdgeBackprop]:
        c, o = state
        message, back = super().edge((c, xp_of(o).ones(o.shape, o.dtype)), r)

        def backprop(dmessage: Arrays) -> tuple[Arrays, Array | float]:
            (dc, do), dr = back(dmessage)
            return (dc, 0 * do), dr

        return message, backprop


class CellReadout(TreeLSTM):
    """A sentence's vector is its root's c, not its h, as in the typed paper's program."""

    def forward(self, schedule: Schedule, x: Array) -> tuple[Array, Callable[..., Array | None]]:
        (h, (c, o)), back_states = self.states(schedule, x)
        roots, xp = Groups(schedule.outputs(schedule.child), len(c), schedule.backend), xp_of(c)

        def backprop(dy: Array, need_dx: bool = True) -> Array | None:
            return back_states(xp.zeros_like(h), (roots.sum(dy), xp.zeros_like(o)), need_dx)

        return roots.spread(c), backprop
