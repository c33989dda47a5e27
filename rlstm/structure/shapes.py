"""The ways in which an encoder can lay a sentence out: as a tree, a binary tree, a chain or a bag.

A shape adds the sentence's nodes, and returns the phrases that get a vector: the whole sentence,
and then those of its parts that are ``wanted``.
"""

from collections.abc import Callable, Container, Iterable
from functools import partial

from rlstm.structure.brackets import brackets_of, spans
from rlstm.structure.graph import DAG, Edge
from rlstm.structure.nodes import Link, Nodes

type Words = tuple[str, ...]
type Phrase = tuple[Words, tuple[Link, ...]]
"""Its words, and the links whose hidden states, side by side, are its vector."""
type Shape = Callable[[DAG, Nodes, Container[Words]], list[Phrase]]

POSITIONS = ("l1", "l2", "l3", "r1", "r2", "r3")
"""A child is its head's nearest on the left, second nearest, or further; or so on the right."""


def dependency(graph: DAG, nodes: Nodes, wanted: Container[Words]) -> list[Phrase]:
    """A node for each word. A part is a word with all that lies under it."""
    return _headed(graph, graph.incoming, nodes, wanted)


def positional(graph: DAG, nodes: Nodes, wanted: Container[Words]) -> list[Phrase]:
    """The same, with ``POSITIONS`` in place of the relations."""
    incoming = []
    for t, edges in enumerate(graph.incoming):
        sides = {
            "l": [e for e in edges[::-1] if e.child < t],
            "r": [e for e in edges if e.child > t],
        }
        ranked = ((side, j, edge) for side in sides for j, edge in enumerate(sides[side], 1))
        incoming.append([e._replace(relation=f"{side}{min(j, 3)}") for side, j, e in ranked])
    return _headed(graph, incoming, nodes, wanted)


def every_word(graph: DAG, nodes: Nodes, wanted: Container[Words]) -> list[Phrase]:
    """The same nodes, with one vector: that of each word, on the edge to its first parent."""
    node = _word_nodes(graph, graph.incoming, nodes)
    relation = {child: name for child, _, name in graph.edges[::-1]}
    return [(graph.words, tuple((node[t], nodes.relation(relation[t])) for t in sorted(relation)))]


def _word_nodes(graph: DAG, incoming: list[list[Edge]], nodes: Nodes) -> list[int]:
    x, add, relation = nodes.inputs(graph), nodes.add, nodes.relation
    node = [0] * (len(graph) + 1)
    for t in graph.order:
        below = sorted([(node[k], relation(r)) for k, _, r in incoming[t]]) if incoming[t] else ()
        node[t] = add(x[t - 1], tuple(below))
    return node


def _headed(
    graph: DAG, incoming: list[list[Edge]], nodes: Nodes, wanted: Container[Words]
) -> list[Phrase]:
    node = _word_nodes(graph, incoming, nodes)
    return [
        (graph.words[start:stop], ((node[edge.child], nodes.relation(edge.relation)),))
        for edge, start, stop in headed_phrases(graph, wanted, incoming)
    ]


def headed_phrases(
    graph: DAG, wanted: Container[Words], incoming: list[list[Edge]] | None = None
) -> list[tuple[Edge, int, int]]:
    """The whole sentence and its wanted parts: each one's edge from its head, start and stop."""
    phrases = [(graph.root, 0, len(graph))]
    if wanted:
        spanned = subtree_spans(graph)
        for edge in (edge for edges in (incoming or graph.incoming)[1:] for edge in edges):
            if (span := spanned[edge.child]) and graph.words[slice(*span)] in wanted:
                phrases.append((edge, *span))
    return phrases


def subtree_spans(tree: DAG) -> dict[int, tuple[int, int] | None]:
    """Each word's (start, stop) with all under it, or None if those words are not side by side."""
    extent: dict[int, tuple[int, int, int]] = {}
    for t in tree.order:
        parts = [(t - 1, t, 1), *(extent[k] for k, _, _ in tree.incoming[t])]
        starts, stops, sizes = zip(*parts, strict=True)
        extent[t] = min(starts), max(stops), sum(sizes)
    return {t: (a, b) if b - a == size else None for t, (a, b, size) in extent.items()}


def binary(graph: DAG, nodes: Nodes, wanted: Container[Words]) -> list[Phrase]:
    """The words are leaves. An inner node has a left and a right child, and ignores its input."""
    x, brackets = nodes.inputs(graph), brackets_of(graph)
    node = list(map(nodes.add, x))
    for left, right in brackets:
        x.append(x[left])
        node.append(nodes.add(x[left], ((node[left], 0), (node[right], 0))))
    parts = [(words, ((node[j], 0),)) for j, _, words in _parts(graph, wanted)]
    return [(graph.words, ((node[-1], 0),)), *parts]


def comb(graph: DAG, nodes: Nodes, wanted: Container[Words]) -> list[Phrase]:
    """A chain for the binary cell: each inner node joins the words so far with the next one."""
    x, phrases = nodes.inputs(graph), list[Phrase]()
    for order, words in _whole_and_parts(graph, wanted):
        node = nodes.add(first := x[order.start])
        for j in order[1:]:
            node = nodes.add(first, ((node, 0), (nodes.add(x[j]), 0)))
        phrases.append((words, ((node, 0),)))
    return phrases


def _sequence(
    graph: DAG, nodes: Nodes, wanted: Container[Words], both_ways: bool = False
) -> list[Phrase]:
    """Each phrase is a chain. The edge from a word carries that word's dependency relation."""
    x = nodes.inputs(graph)
    relation = {child - 1: nodes.relation(name) for child, _, name in graph.edges[::-1]}
    chains: dict[tuple[int, int], list[Link]] = {}  # Phrases that begin alike share their nodes.

    def read(order: range) -> Link:
        links = chains.setdefault((order.start, order.step), [])
        for j in order[len(links) :]:
            links.append((nodes.add(x[j], tuple(links[-1:])), relation[j]))
        return links[len(order) - 1]

    return [
        (words, (read(order), read(order[::-1])) if both_ways else (read(order),))
        for order, words in _whole_and_parts(graph, wanted)
    ]


chain: Shape = _sequence
both_chains: Shape = partial(_sequence, both_ways=True)


def bag(graph: DAG, nodes: Nodes, wanted: Container[Words]) -> list[Phrase]:
    """Each phrase is one node, with all its words as leaves."""
    x = nodes.inputs(graph)
    leaves = [(nodes.add(row), 0) for row in x]
    return [
        (words, ((nodes.add(x[order.start], tuple(leaves[order.start : order.stop])), 0),))
        for order, words in _whole_and_parts(graph, wanted)
    ]


def _parts(graph: DAG, wanted: Container[Words]) -> Iterable[tuple[int, range, Words]]:
    """The wanted nodes of the binary tree below its root, each with its words' places."""
    for j, span in enumerate(spans(brackets_of(graph))[:-1] if wanted else ()):
        if span and (words := graph.words[slice(*span)]) in wanted:
            yield j, range(*span), words


def _whole_and_parts(graph: DAG, wanted: Container[Words]) -> list[tuple[range, Words]]:
    return [(range(len(graph)), graph.words), *(part[1:] for part in _parts(graph, wanted))]
