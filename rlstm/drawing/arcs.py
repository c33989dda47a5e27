"""Where the words and arcs of a graph go: words in a row, and arcs in lanes above them."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rlstm.structure.graph import DAG, ROOT, Edge

_GAP, _PORT = 10.0, 9.0  # points between two words, and between two arcs that end on one word


class Arc(NamedTuple):
    parent_x: float
    child_x: float
    label_x: float
    lane: int
    """From 1. Arcs that overlap have different lanes, the shorter one below."""


def lay_out(
    graph: DAG, word_widths: Sequence[float], label_widths: Mapping[Edge, float]
) -> tuple[list[tuple[float, float]], dict[Edge, Arc]]:
    """The left side and width of each word's box, and each edge's arc, in points."""
    ends = {edge: sorted((edge.child, edge.parent or edge.child)) for edge in graph.edges}
    lanes: dict[Edge, int] = {}
    highest = [0] * len(graph)  # the top lane so far over the gap that follows each word
    for edge in sorted(graph.edges, key=lambda e: (e.parent == ROOT, ends[e][1] - ends[e][0])):
        left, right = ends[edge]
        lanes[edge] = 1 + max(highest if edge.parent == ROOT else highest[left:right])
        highest[left:right] = [lanes[edge]] * (right - left)

    boxes: list[tuple[float, float]] = []
    ports: dict[tuple[Edge, int], float] = {}
    x = 0.0
    for t, width in enumerate(word_widths, 1):
        # On a word, the arcs that reach furthest up end nearest the middle, so that none cross.
        here = sorted((edge for edge in graph.edges if t in ends[edge]), key=lanes.__getitem__)
        leftward = [edge for edge in here if ends[edge][0] < t]
        here = leftward + [edge for edge in here[::-1] if edge not in leftward]
        width = max(width, _PORT * (len(here) + 1))
        offsets = {e: width / 2 + _PORT * (j - (len(here) - 1) / 2) for j, e in enumerate(here)}
        for edge in leftward:  # Move right until the label fits between the arc's two ends.
            x = max(x, ports[edge, ends[edge][0]] + label_widths[edge] + _GAP - offsets[edge])
        ports |= {(edge, t): x + offset for edge, offset in offsets.items()}
        boxes.append((x, width))
        x += width + _GAP

    arcs = {}
    for edge, lane in lanes.items():
        start, end = ports[edge, edge.parent or edge.child], ports[edge, edge.child]
        # The label goes on the longest stretch that no other arc crosses, if it fits there.
        low, high = sorted((start, end))
        crossings = [x for (other, _), x in ports.items() if lanes[other] > lane and low < x < high]
        a, b = max(pairwise(sorted([low, high, *crossings])), key=lambda ab: ab[1] - ab[0])
        label_x = (a + b) / 2 if b - a >= label_widths[edge] else (low + high) / 2
        arcs[edge] = Arc(start, end, label_x, lane)
    return boxes, arcs
