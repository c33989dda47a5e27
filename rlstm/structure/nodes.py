"""The nodes of a forest while it is being built. Equal nodes get one number."""

from functools import cache

from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations

type Link = tuple[int, int]
"""A node, and the number of the relation on the edge that leaves it."""


class Nodes:
    """A node is its input and the links from its children.

    With ``share``, equal words have one input, so identical subtrees become one node. That is right
    only while a node's input depends on nothing but its word. Without it, every word of every graph
    has its own input.

    Attributes:
        relation: gives a relation's number.
        added: every node that ``add`` returned, in order.
    """

    def __init__(self, relations: Relations, share: bool) -> None:
        self.relation = cache(relations.index)
        self.numbers: dict[tuple[int, tuple[Link, ...]], int] = {}
        self.heights: list[int] = []
        self.added: list[int] = []
        self._share = share
        self._input_of: dict[str, int] = {}
        self._words: list[str] = []

    @property
    def words(self) -> list[str]:
        """The word of each input."""
        return list(self._input_of) if self._share else self._words

    def inputs(self, graph: DAG) -> list[int]:
        """The input of each of the graph's words."""
        if self._share:
            input_of = self._input_of
            return [input_of.setdefault(word, len(input_of)) for word in graph.words]
        self._words += graph.words
        return list(range(len(self._words) - len(graph), len(self._words)))

    def add(self, x: int, below: tuple[Link, ...] = ()) -> int:
        heights = self.heights
        node = self.numbers.setdefault((x, below), len(heights))
        if node == len(heights):
            height = 0
            for child, _ in below:
                if heights[child] >= height:
                    height = heights[child] + 1
            heights.append(height)
        self.added.append(node)
        return node
