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


class Plan(NamedTuple):
    """A layout as the engine needs it: how many rows each level owns, and the rows to look up."""

    n_inputs: int
    counts: Array  # (3, levels): each level's nodes, its arriving edges and its leaving ones
    input: Array  # as in the layout
    child: Array
    relation: Array
    outputs: Array
    parent_place: Array  # for each arriving edge, its parent's place within the level
    leaving: Array  # the edges, sorted by child
    child_place: Array  # for each of those, its child's place within the level

    @classmethod
    def of(cls, layout: Layout) -> "Plan":
        level, inputs, child, parent, relation, outputs = layout
        first = level.searchsorted(np.arange(level[-1] + 2))  # each level's first node, then N
        place = np.arange(len(level)) - first[level]
        leaving = child.argsort(kind="stable")
        cuts = np.array([first, parent.searchsorted(first), child[leaving].searchsorted(first)])
        inner = cuts[1, -1]
        return cls(
            int(inputs.max()) + 1,
            cuts[:, 1:] - cuts[:, :-1],
            inputs,
            child,
            relation,
            np.arange(inner, len(child)) if outputs is None else outputs,
            place[parent[:inner]],
            leaving,
            place[child[leaving]],
        )


class Schedule:
    """A layout cut into levels, with its index arrays on the backend.

    Attributes:
        layout, plan: the nodes and edges, on the host.
        roots: the slice of edges into ROOT, in the order of the sentences.
    """

    def __init__(self, layout: Layout, backend: Backend) -> None:
        self.layout, self.backend, self.plan = layout, backend, Plan.of(layout)

    @cached_property
    def rows(self) -> Plan:
        """The plan with its indices on the backend, where they go in one transfer."""
        return Plan(*self.plan[:2], *self.backend.upload(*self.plan[2:]))

    n_nodes = property(lambda self: len(self.plan.input))
    n_edges = property(lambda self: len(self.plan.child))
    roots = property(lambda self: slice(len(self.plan.parent_place), self.n_edges))
    input = property(lambda self: self.rows.input)
    child = property(lambda self: self.rows.child)
    relation = property(lambda self: self.rows.relation)

    @cached_property
    def levels(self) -> list[Level]:
        """From the leaves up."""
        rows, levels = self.rows, []
        own = into = out = slice(0)
        for n, arriving, leaving in rows.counts.T.tolist():
            own = slice(own.stop, own.stop + n)
            into, out = slice(into.stop, into.stop + arriving), slice(out.stop, out.stop + leaving)
            parents = Groups(rows.parent_place[into], n, self.backend)
            children = Groups(rows.child_place[out], n, self.backend)
            levels.append(Level(own, rows.input[own], into, parents, rows.leaving[out], children))
        return levels

    def outputs(self, per_edge: Array) -> Array:
        """The rows that belong to the sentences and their phrases, in order."""
        return per_edge.take(self.rows.outputs, axis=0)

    def to_edges(self, dy: Array) -> Array:
        """The backward pass of ``outputs``."""
        return Groups(self.rows.outputs, self.n_edges, self.backend).sum(dy)
