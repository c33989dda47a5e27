"""Runs a cell over a batch of graphs, level by level, and backpropagates through structure.

A *state* belongs to a node. A *message* belongs to an edge: it is what the child's state
becomes on the way to one parent, and its first array is the hidden state h. Both are tuples of
(rows, d) arrays. The engine moves them about; the cell holds the equations.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from rlstm.backend import Array, xp_of
from rlstm.network.linear import Linear, Recurrent
from rlstm.network.parameters import Layer
from rlstm.structure.schedule import Groups, Level, Schedule

type Arrays = Sequence[Array]
type LeafBackprop = Callable[[Arrays], Arrays]
type NodeBackprop = Callable[[Arrays], tuple[Arrays, Arrays]]
type EdgeBackprop = Callable[[Arrays], tuple[Arrays, Array | float]]


class Cell(Layer, ABC):
    """The equations of one level of nodes, and of the edges that arrive there."""

    W: Linear
    """The input's product, with a list of G symbols. The engine applies it to the whole batch."""
    replayable = False
    """Whether its work depends on nothing but shapes, so that a GPU may record and repeat it."""

    @abstractmethod
    def leaf(self, Wx: Array) -> tuple[Arrays, LeafBackprop]:
        """The state of nodes without children, from Wx (G, nodes, d). Backprop: dstate -> dWx.

        dWx may end early, leaving out gates that a leaf does not use.
        """

    @abstractmethod
    def node(self, Wx: Array, message: Arrays, parent: Groups) -> tuple[Arrays, NodeBackprop]:
        """The state of nodes, given the messages that arrive. Backprop: dstate -> dWx, dmessage."""

    @abstractmethod
    def edge(self, state: Arrays, r: Array) -> tuple[Arrays, EdgeBackprop]:
        """An edge's message, from its child's state and r. Backprop: dmessage -> dstate, dr."""

    def without_gate(self, schedule: Schedule, d: int, dtype: Any) -> Array:
        """r, with a row for each edge, in an encoder that has no relation gate."""
        return schedule.backend.xp.ones((schedule.n_edges, d), dtype)


def propagate(
    cell: Cell, schedule: Schedule, x: Array, r: Array
) -> tuple[tuple[Array, Arrays], Callable[..., tuple[Array | None, Array]]]:
    """From inputs x (V, n) and a gate r (E, d) for each edge, compute ``(h, state)``.

    h (E, d) is each edge's hidden state, and ``state`` each node's. ``backprop(dh, dstate)``
    takes a gradient at any of them, and returns ``(dx, dr)``. Frozen inputs can save the largest
    product with ``need_dx=False``.
    """
    xp = xp_of(x)
    recurrent = [layer for layer in cell.layers() if isinstance(layer, Recurrent)]
    for U in recurrent:
        U.start_forward(schedule.n_nodes)
    Wx = cell.W(x)  # once for each input, however many nodes read it
    gates, _, d = Wx.shape

    def send(edges: slice) -> tuple[Arrays, EdgeBackprop]:
        message, back = cell.edge([s.take(schedule.child[edges], axis=0) for s in state], r[edges])
        h[edges] = message[0]
        return message, back

    leaves, *inner = schedule.levels
    new, back_leaves = cell.leaf(Wx.take(leaves.inputs, axis=1))
    state = [xp.empty((schedule.n_nodes, d), Wx.dtype) for _ in new]
    h = xp.empty((schedule.n_edges, d), Wx.dtype)
    _store(state, leaves.nodes, new)
    tape = []
    for level in inner:
        message, back_edges = send(level.arriving)
        new, back_nodes = cell.node(Wx.take(level.inputs, axis=1), message, level.parent)
        _store(state, level.nodes, new)
        tape.append((level, back_nodes, back_edges))
    to_root, back_roots = send(schedule.roots)

    def backprop(
        dh: Array, dstate: Arrays | None = None, need_dx: bool = True
    ) -> tuple[Array | None, Array]:
        dWx = xp.zeros((gates, schedule.n_nodes, d), h.dtype)
        dsent = [xp.empty_like(h) for _ in state]  # each edge's share of its child's dstate
        dr = xp.empty_like(h)

        def collect(level: Level) -> Arrays:
            """A node's gradient is the sum of those that come back from all its parents."""
            sums = [level.child.sum(ds.take(level.leaving, axis=0)) for ds in dsent]
            if dstate is None:
                return sums
            return [s + ds[level.nodes] for s, ds in zip(sums, dstate, strict=True)]

        def send_back(edges: slice, back: EdgeBackprop, dmessage: Arrays) -> None:
            dchild, dr[edges] = back([dmessage[0] + dh[edges], *dmessage[1:]])
            _store(dsent, edges, dchild)

        for U in recurrent:
            U.start_backward()
        send_back(schedule.roots, back_roots, [xp.zeros_like(m) for m in to_root])
        for level, back_nodes, back_edges in reversed(tape):
            dWx_level, dmessage = back_nodes(collect(level))
            _store(dWx, level.nodes, dWx_level)
            send_back(level.arriving, back_edges, dmessage)
        # Nothing here needs the weights' gradients, so a second core can work on them meanwhile.
        unfinished = [U.end_backward() for U in recurrent]
        _store(dWx, leaves.nodes, back_leaves(collect(leaves)))
        readers = Groups(schedule.input, len(x), schedule.backend)
        dWx = xp.stack([readers.sum(gate) for gate in dWx])
        unfinished.append(cell.W.start_gradients(x, dWx))
        dx = cell.W.input_gradient(dWx) if need_dx else None
        for finish in reversed(unfinished):
            finish()
        return dx, dr

    return (h, state), backprop


def _store(arrays: Arrays, rows: slice, values: Arrays) -> None:
    for j, value in enumerate(values):
        arrays[j][rows] = value
