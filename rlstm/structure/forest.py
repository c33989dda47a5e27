"""A data set's graphs, stored once in flat arrays from which batches are cut quickly."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np

from rlstm.backend import NUMPY, Array, Backend
from rlstm.errors import InputError
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Layout, Schedule

_flat = chain.from_iterable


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
        self._index, self._share = cache(relations.index), share
        self._input_of: dict[str, int] = {}
        # A node is its input and its (child node, relation) pairs. Equal ones get one number.
        self._nodes: dict[tuple[int, tuple[tuple[int, int], ...]], int] = {}
        self._heights: list[int] = []
        if share:
            added = {key: self._add(graph) for key, graph in {id(g): g for g in graphs}.items()}
            members = [added[id(graph)] for graph in graphs]
            self.words = list(self._input_of)
        else:
            members = [self._add(graph) for graph in graphs]

        # Renumber the nodes by height: then any sorted selection of them is in level order.
        order = np.argsort(self._heights, kind="stable")
        number = order.argsort()
        unsorted = list(self._nodes)
        inputs, children = zip(*(unsorted[node] for node in order.tolist()), strict=True)
        edges = np.fromiter(_flat(_flat(children)), np.intp).reshape(-1, 2)
        self._level, self._input = np.array(self._heights)[order], np.array(inputs)
        self._edges = _Ragged([len(below) for below in children])
        self._child, self._relation = number[edges[:, 0]], edges[:, 1].copy()
        self._graphs = _Ragged([len(graph) for graph in graphs])
        self._member = number[np.fromiter(_flat(members), np.intp)]
        self._root = number[[m[g.root.child - 1] for g, m in zip(graphs, members, strict=True)]]
        self._root_relation = np.array([self._index(graph.root.relation) for graph in graphs])
        del self._nodes, self._heights, self._input_of, self._index

    def _add(self, graph: DAG) -> list[int]:
        """Give each word of the graph a node, and return those nodes."""
        known, heights, index, input_of = self._nodes, self._heights, self._index, self._input_of
        if self._share:
            inputs = [0, *[input_of.setdefault(word, len(input_of)) for word in graph.words]]
        else:
            inputs = [0, *range(len(self.words), len(self.words) + len(graph))]
            self.words += graph.words
        nodes = [0] * len(inputs)
        for t in graph.order:
            below, height = [], 0
            for k, _, relation in graph.incoming[t]:
                below.append((nodes[k], index(relation)))
                if heights[nodes[k]] >= height:
                    height = heights[nodes[k]] + 1
            below.sort()
            nodes[t] = known.setdefault((inputs[t], tuple(below)), len(heights))
            if nodes[t] == len(heights):
                heights.append(height)
        return nodes[1:]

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
