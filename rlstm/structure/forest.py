"""A data set's graphs, stored once in flat arrays from which batches are cut quickly."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from rlstm.backend import NUMPY, Array, Backend
from rlstm.errors import InputError
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Layout, Schedule


class _Ragged:
    """Lists of unequal length, laid end to end: where each one lies."""

    def __init__(self, lengths: Sequence[int] | Array) -> None:
        self.lengths = np.asarray(lengths)
        self.ends = self.lengths.cumsum()

    def positions(self, lists: Array) -> Array:
        """The positions of all items of the chosen lists, in order."""
        lengths = self.lengths[lists]
        shift = (self.ends[lists] - lengths.cumsum()).repeat(lengths)
        return shift + np.arange(len(shift))


class Forest:
    """The nodes of many graphs, numbered from the leaves up.

    With ``share``, identical subtrees become one node, so that a batch computes each once, and
    equal words have one input. That is right only while a node's input depends on nothing but
    its word. Without it, every word of every graph has its own node and its own input.

    Attributes:
        words: the word of each input.
    """

    def __init__(self, graphs: Sequence[DAG], relations: Relations, share: bool = False) -> None:
        if not graphs:
            raise InputError("there are no sentences")
        self.words: list[str] = []
        self._relations, self._share = relations, share
        self._input_of: dict[str, int] = {}
        # A node is its input and its (child node, relation) pairs. Equal ones get one number.
        self._nodes: dict[tuple[int, tuple[tuple[int, int], ...]], int] = {}
        self._heights: list[int] = []
        if share:
            added = {graph: self._add(graph) for graph in dict.fromkeys(graphs)}
            members = [added[graph] for graph in graphs]
        else:
            members = [self._add(graph) for graph in graphs]

        # Renumber the nodes by height: then any sorted selection of them is in level order.
        order = np.argsort(self._heights, kind="stable")
        number = order.argsort()
        unsorted = list(self._nodes)
        inputs, children = zip(*(unsorted[node] for node in order.tolist()), strict=True)
        edges = np.array(list(chain.from_iterable(children)), np.intp).reshape(-1, 2)
        self._level, self._input = np.array(self._heights)[order], np.array(inputs)
        self._edges = _Ragged([len(below) for below in children])
        self._child, self._relation = number[edges[:, 0]], edges[:, 1].copy()
        self._graphs = _Ragged([len(graph) for graph in graphs])
        self._member = number[list(chain.from_iterable(members))]
        self._root = number[[m[g.root.child - 1] for g, m in zip(graphs, members, strict=True)]]
        self._root_relation = np.array([relations.index(graph.root.relation) for graph in graphs])
        del self._nodes, self._heights, self._input_of

    def _add(self, graph: DAG) -> list[int]:
        """Give each word of the graph a node, and return those nodes."""
        inputs = [self._add_input(word) for word in graph.words]
        nodes = [0] * len(graph)
        for t in graph.order:
            below = [(nodes[k - 1], self._relations.index(r)) for k, _, r in graph.incoming[t]]
            key = inputs[t - 1], tuple(sorted(below))
            nodes[t - 1] = self._nodes.setdefault(key, len(self._nodes))
            if len(self._nodes) > len(self._heights):
                self._heights.append(max((self._heights[k] + 1 for k, _ in below), default=0))
        return nodes

    def _add_input(self, word: str) -> int:
        new = len(self.words)
        row = self._input_of.setdefault(word, new) if self._share else new
        if row == new:
            self.words.append(word)
        return row

    def __len__(self) -> int:
        return len(self._root)

    def batch(self, graphs: Array, backend: Backend = NUMPY) -> tuple[Schedule, Array]:
        """The schedule of the graphs with these numbers, and which of ``words`` make up its x."""
        nodes = _distinct(self._member[self._graphs.positions(graphs)])
        edges = self._edges.positions(nodes)
        inputs = self._input[nodes]
        words = _distinct(inputs)
        arrivals = np.append(self._edges.lengths[nodes], len(graphs))  # at each node, then ROOT
        layout = Layout(
            level=self._level[nodes],
            input=words.searchsorted(inputs),
            child=nodes.searchsorted(np.concatenate([self._child[edges], self._root[graphs]])),
            parent=np.arange(len(arrivals)).repeat(arrivals),
            relation=np.concatenate([self._relation[edges], self._root_relation[graphs]]),
        )
        return Schedule(layout, backend), words


def _distinct(numbers: Array) -> Array:
    """``np.unique``, several times faster on a batch's few hundred numbers."""
    numbers = np.sort(numbers)
    return numbers[np.append(True, numbers[1:] != numbers[:-1])]
