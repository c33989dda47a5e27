"""A batch of graphs as index arrays, so that a whole level of nodes is computed at once.

Nodes are sorted by level, and edges by their parent, so each level owns one slice of the
nodes and one slice of the edges that arrive at them. The edges into ROOT come last.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlstm.backend import Array, Backend


class Groups:
    """Puts each row j of a matrix in one of n groups, as a level's edges belong to its nodes.

    ``spread`` and ``sum`` are transposes, so each is the other's backward pass.
    """

    def __init__(self, index: Array, n: int, backend: Backend) -> None:
        self.index, self.n, self._backend = index, n, backend

    def spread(self, per_group: Array) -> Array:
        """(n, d) -> (rows, d): each row gets a copy from its group."""
        return per_group.take(self.index, axis=0)

    @cached_property
    def sum(self) -> Callable[[Array], Array]:
        """(rows, d) -> (n, d): each group gets the sum of its rows."""
        return self._backend.summer(self.index, self.n)


class Level(NamedTuple):
    """Nodes that do not depend on each other, with the edges that arrive and leave."""

    nodes: slice
    inputs: Array  # each node's row of x
    arriving: slice  # the edges from these nodes' children; none on the first level
    parent: Groups  # the node of this level at which each of those arrives
    leaving: Array  # the edges to these nodes' parents
    child: Groups  # the node of this level that each of those leaves


class Layout(NamedTuple):
    """A batch on the host: N nodes sorted by level, and E edges sorted by parent."""

    level: Array  # (N,) higher than the level of any of the node's children
    input: Array  # (N,) the node's row of x
    child: Array  # (E,) a node
    parent: Array  # (E,) a node, or N for ROOT
    relation: Array  # (E,) the relation's number
    outputs: Array | None = None  # the edges whose h the head reads, if not those into ROOT

    def without_repeats(self) -> "Layout":
        """An edge into ROOT with another edge's child and relation is left to that one."""
        kind = self.child * (self.relation.max() + 1) + self.relation
        _, first, which = np.unique(kind, return_index=True, return_inverse=True)
        same, inner = first[which], self.parent < len(self.level)
        kept = inner | (same == np.arange(len(kind)))
        edges = self.child[kept], self.parent[kept], self.relation[kept]
        return Layout(self.level, self.input, *edges, (kept.cumsum() - 1)[same[~inner]])


class Schedule:
    """A layout cut into levels, with its index arrays on the backend.

    Attributes:
        layout: the nodes and edges, on the host.
        levels: from the leaves up.
        roots: the slice of edges into ROOT, in the order of the sentences.
        input, child, relation: the layout's arrays, on the backend.
    """

    def __init__(self, layout: Layout, backend: Backend) -> None:
        self.layout, self.backend = layout, backend
        level, child, parent = layout.level, layout.child, layout.parent
        self.n_nodes, self.n_edges = len(level), len(child)

        first = level.searchsorted(np.arange(level[-1] + 2))  # each level's first node, then N
        place = np.arange(self.n_nodes) - first[level]  # each node's place within its level
        by_child = child.argsort(kind="stable")
        nodes = first.tolist()
        arriving = parent.searchsorted(first).tolist()
        leaving = child[by_child].searchsorted(first).tolist()
        self.roots = slice(arriving[-1], self.n_edges)

        self.input, self.child, self.relation, by_child, parent_place, child_place = backend.upload(
            layout.input,
            child,
            layout.relation,
            by_child,
            place[parent[: self.roots.start]],
            place[child[by_child]],
        )
        self._outputs = None
        if layout.outputs is not None:
            self._outputs = Groups(backend.upload(layout.outputs)[0], self.n_edges, backend)
        self.levels = []
        for k in range(len(nodes) - 1):
            own, into, out = (slice(at[k], at[k + 1]) for at in (nodes, arriving, leaving))
            n = own.stop - own.start
            parents = Groups(parent_place[into], n, backend)
            children = Groups(child_place[out], n, backend)
            self.levels.append(Level(own, self.input[own], into, parents, by_child[out], children))

    def outputs(self, per_edge: Array) -> Array:
        """The rows that belong to the sentences and their phrases, in order."""
        return self._outputs.spread(per_edge) if self._outputs else per_edge[self.roots]

    def to_edges(self, dy: Array) -> Array:
        """The backward pass of ``outputs``."""
        if self._outputs:
            return self._outputs.sum(dy)
        per_edge = self.backend.xp.zeros((self.n_edges, dy.shape[1]), dy.dtype)
        per_edge[self.roots] = dy
        return per_edge

    def reversed(self) -> tuple["Schedule", Array]:
        """The schedule of a top-down pass, and for each of its edges the same edge's row here.

        Its nodes are these nodes, last first, and read the same rows of x. Every edge between
        two words is turned round; the edges into ROOT stay.
        """
        level, inputs, child, parent, relation, _ = self.layout
        last, inner = self.n_nodes - 1, parent < self.n_nodes
        source, target = (
            last - np.where(inner, parent, child),
            np.where(inner, last - child, parent),
        )
        edges = target.argsort(kind="stable")
        layout = Layout(
            level[-1] - level[::-1], inputs[::-1], source[edges], target[edges], relation[edges]
        )
        return Schedule(layout, self.backend), edges
