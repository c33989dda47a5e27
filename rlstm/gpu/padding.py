"""Gives unlike batches one shape, by adding nodes and edges that reach no output."""

import numpy as np

from rlstm.backend import Array
from rlstm.structure.schedule import Plan


class Room:
    """How many rows of each kind a padded plan has: enough for this plan, and for a smaller room.

    There is always a spare node on each level, and a spare edge into ROOT.
    """

    def __init__(self, plan: Plan, smaller: "Room | None" = None) -> None:
        self.totals, self.counts = _roomy(_totals(plan)), _roomy(plan.counts)
        nodes, arriving, _ = plan.counts
        self.counts[1] = -(-arriving * self.counts[0] // nodes)  # A binary tree stays binary.
        if smaller:
            self.totals = np.maximum(self.totals, smaller.totals)
            self.counts = np.maximum(self.counts, smaller.counts)

    def holds(self, plan: Plan) -> bool:
        levels = (plan.counts[0] < self.counts[0]).all() and (plan.counts <= self.counts).all()
        return bool(levels and (_totals(plan) < self.totals).all())

    def padded(self, plan: Plan) -> Plan:
        """A spare edge leads from node 0 to its level's last node. Both get a gradient of zero."""
        n_inputs, n_roots, n_outputs = self.totals.tolist()
        nodes, arriving, leaving = self.counts
        n_inner, inner = arriving.sum(), len(plan.parent_place)
        spare_root = n_inner + n_roots - 1
        node, edge, out = map(_moved, plan.counts, self.counts)
        edge = np.concatenate([edge, n_inner + np.arange(len(plan.child) - inner)])
        return Plan(
            n_inputs,
            self.counts,
            _put(np.zeros(nodes.sum(), np.intp), node, plan.input),
            _put(np.zeros(spare_root + 1, np.intp), edge, node[plan.child]),
            _put(np.zeros(spare_root + 1, np.intp), edge, plan.relation),
            _put(np.full(n_outputs, spare_root), slice(len(plan.outputs)), edge[plan.outputs]),
            _put((nodes - 1).repeat(arriving), edge[:inner], plan.parent_place),
            _put(np.full(leaving.sum(), spare_root), out, edge[plan.leaving]),
            _put(np.zeros(leaving.sum(), np.intp), out, plan.child_place),
        )


def _totals(plan: Plan) -> Array:
    return np.array([plan.n_inputs, len(plan.child) - len(plan.parent_place), len(plan.outputs)])


def _roomy(counts: Array) -> Array:
    """Enough for the chance differences between batches."""
    return counts + 6 * np.sqrt(counts).astype(np.intp) + 24


def _moved(counts: Array, room: Array) -> Array:
    """Each row's new place, once every level has so much room."""
    spare = room - counts
    return np.arange(counts.sum()) + (spare.cumsum() - spare).repeat(counts)


def _put(padding: Array, places: Array | slice, values: Array) -> Array:
    padding[places] = values
    return padding
