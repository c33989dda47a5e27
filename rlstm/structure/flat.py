"""Dependency graphs that are used only once, laid out as they stand.

A ``Forest`` looks for identical subtrees, which pays over many epochs but not in a single pass.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from rlstm.backend import Array
from rlstm.structure.graph import DAG, ROOT
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Layout

_flat = chain.from_iterable


def flat_layout(
    graphs: Sequence[DAG], relations: Relations, every_word: bool
) -> tuple[Layout, list[str]]:
    """A node for each word; and the distinct words, which are its inputs.

    Its outputs are the edges into ROOT or, for ``every_word``, each word's first edge.
    """
    words = list(_flat(graph.words for graph in graphs))
    row = {word: j for j, word in enumerate(dict.fromkeys(words))}
    cells: list[Any] = list(_flat(_flat(graph.edges for graph in graphs)))
    places, names = np.array([cells[::3], cells[1::3]], np.intp), cells[2::3]
    number = {name: relations.index(name) for name in set(names)}

    # ``node`` leads from a word's place among all the words, counted from 1, to its node.
    sizes, edges = np.array([(len(graph.words), len(graph.edges)) for graph in graphs]).T
    height = np.fromiter(_flat(map(_heights, graphs)), np.intp)
    order = height.argsort(kind="stable")
    node = np.concatenate([[len(words)], order.argsort()])
    places += (places != ROOT) * (sizes.cumsum() - sizes).repeat(edges)
    child, parent = node[places]
    by_parent = parent.argsort(kind="stable")
    outputs = None
    if every_word:
        outputs = by_parent.argsort()[np.unique(places[0], return_index=True)[1]]
    inputs, relation = _numbered(words, row)[order], _numbered(names, number)
    sorted_edges = child[by_parent], parent[by_parent], relation[by_parent]
    return Layout(height[order], inputs, *sorted_edges, outputs), list(row)


def _heights(graph: DAG) -> list[int]:
    height, incoming = [0] * (len(graph.words) + 1), graph.incoming
    for t in graph.order:
        for k, _, _ in incoming[t]:
            if height[k] >= height[t]:
                height[t] = height[k] + 1
    return height[1:]


def _numbered(names: Sequence[str], numbers: dict[str, int]) -> Array:
    return np.fromiter(map(numbers.__getitem__, names), np.intp, len(names))
