"""A data set's graphs, stored once in flat arrays from which batches are cut quickly."""

from collections.abc import Container, Sequence
from itertools import chain

import numpy as np

from rlstm.backend import NUMPY, Array, Backend
from rlstm.errors import InputError
from rlstm.memory import without_cycles
from rlstm.structure.graph import DAG
from rlstm.structure.nodes import Nodes
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Layout, Schedule
from rlstm.structure.shapes import Shape, Words, dependency, every_word

_flat = chain.from_iterable


class Ragged:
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
    """The nodes of many graphs, laid out in a ``shape`` and numbered from the leaves up.

    With ``share``, identical subtrees become one node, which a batch computes once (see ``Nodes``).
    Each graph gives a vector for its whole sentence, and then for each of its ``wanted`` phrases.

    Attributes:
        words: the word of each input.
        phrases: for each graph, the words behind each of its vectors.
    """

    @without_cycles()
    def __init__(
        self,
        graphs: Sequence[DAG],
        relations: Relations,
        share: bool = False,
        shape: Shape = dependency,
        wanted: Container[Words] = (),
    ) -> None:
        if not graphs:
            raise InputError("there are no sentences")
        nodes, laid_out = Nodes(relations, share), {}
        keys = list(map(id, graphs) if share else range(len(graphs)))
        for key, graph in dict(zip(keys, graphs, strict=True)).items():
            nodes.added = []
            laid_out[key] = shape(graph, nodes, wanted), nodes.added
        phrases, members = zip(*map(laid_out.get, keys), strict=True)
        self.words, self._has_parts = nodes.words, bool(wanted) or shape is every_word
        self.phrases = [[words for words, _ in own] for own in phrases]

        # Renumber the nodes by height: then any sorted selection of them is in level order.
        order = np.argsort(nodes.heights, kind="stable")
        number = order.argsort()
        unsorted = list(nodes.numbers)
        inputs, children = zip(*(unsorted[node] for node in order.tolist()), strict=True)
        self._level, self._input = np.array(nodes.heights)[order], np.array(inputs)
        self._graphs = Ragged(list(map(len, members)))
        self._member = number[np.fromiter(_flat(members), np.intp)]
        self._vectors = Ragged(list(map(len, phrases)))
        # The edges into each node, and then each graph's edges into ROOT.
        lists = [*children, *([link for _, links in own for link in links] for own in phrases)]
        edges = np.fromiter(_flat(_flat(lists)), np.intp).reshape(-1, 2)
        self._edges = Ragged(list(map(len, lists)))
        self._child, self._relation = number[edges[:, 0]], edges[:, 1].copy()

    def __len__(self) -> int:
        return len(self.phrases)

    def vectors(self, graphs: Array) -> Array:
        """Where the vectors of these graphs are among those of all graphs."""
        return self._vectors.positions(graphs)

    def batch(self, graphs: Array, backend: Backend = NUMPY) -> tuple[Schedule, Array]:
        """The schedule of the graphs with these numbers, and which of ``words`` make up its x."""
        nodes = _distinct(self._member[self._graphs.positions(graphs)])
        lists = np.concatenate([nodes, len(self._level) + graphs])
        edges = self._edges.positions(lists)
        inputs = self._input[nodes]
        words = _distinct(inputs)
        layout = Layout(
            level=self._level[nodes],
            input=words.searchsorted(inputs),
            child=nodes.searchsorted(self._child[edges]),
            parent=np.minimum(np.arange(len(lists)), len(nodes)).repeat(self._edges.lengths[lists]),
            relation=self._relation[edges],
        )
        return Schedule(layout.without_repeats() if self._has_parts else layout, backend), words


def _distinct(numbers: Array) -> Array:
    """``np.unique``, several times faster on a batch's few hundred numbers."""
    numbers = np.sort(numbers)
    return numbers[np.append(True, numbers[1:] != numbers[:-1])]
