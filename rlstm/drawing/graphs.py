"""Draws a tree or DAG with labelled arcs, coloured by any value for each node or edge."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlstm.backend import Array
from rlstm.drawing.arcs import Arc, lay_out
from rlstm.drawing.lettering import (
    INK,
    LABEL,
    MAX_LETTERS,
    PAPER,
    WORD,
    canvas,
    number,
    printable,
    width_of,
    write,
)
from rlstm.drawing.picture import Picture, own_style
from rlstm.errors import InputError
from rlstm.structure.graph import DAG, ROOT, Edge

type Values = Sequence[float] | Array | Mapping[Any, float]

MAX_EDGES = 150


@own_style()
def draw(
    graph: DAG,
    nodes: Values | None = None,
    edges: Values | None = None,
    title: str = "",
    limits: tuple[float, float] | None = None,
) -> Picture:
    """The graph, with an arrow from each parent to its child.

    ``nodes`` has a number for each word, in order, or maps words' numbers to numbers. ``edges``
    maps edges, or (child, parent) pairs, to numbers; a tree's may be a list in the order of the
    words. What is left out or NaN stays white. Each number is printed, and sets a colour on one
    scale, which runs between ``limits``, or else includes zero and all the numbers.
    """
    if len(graph.edges) > MAX_EDGES:
        raise InputError(f"a picture holds up to {MAX_EDGES} edges, not {len(graph.edges):,}")
    at_node = _by_key(nodes, {t: [t] for t in range(1, len(graph) + 1)}, len(graph), "nodes")
    at_edge = _by_key(edges, {e: [e, e[:2]] for e in graph.edges}, len(graph), "edges")
    scale = _scale([*at_node.values(), *at_edge.values()], limits)
    words = [_caption(word, at_node.get(t), "\n") for t, word in enumerate(graph.words, 1)]
    labels = {edge: _caption(edge.relation, at_edge.get(edge), "  ") for edge in graph.edges}
    boxes, arcs = lay_out(
        graph,
        [width_of(word, WORD) + 14 for word in words],
        {edge: width_of(label, LABEL) + 10 for edge, label in labels.items()},
    )

    # One unit is one point. The words stand on y = 0, and the arcs start at their top.
    top, lane, root = 38 if at_node else 24, 21, arcs[graph.root]
    half = width_of(labels[graph.root], LABEL) / 2 + 4
    title = printable(title, 200)
    left = min(0, root.child_x - half)
    right = max(sum(boxes[-1]), root.child_x + half, left + width_of(title, WORD), left + 160)
    low, high = -36 if scale else 0, top + 6 + lane * root.lane + 8 + (22 if title else 0)
    figure, axes = canvas(left, right, low, high)

    write(axes, left, high - 6, title, WORD, ha="left")
    for t, (word, (x, width)) in enumerate(zip(words, boxes, strict=True), 1):
        fill = _colour(scale, at_node.get(t))
        axes.fill([x, x + width, x + width, x], [0, 0, top, top], fc=fill, ec=INK, lw=0.8)
        write(axes, x + width / 2, top / 2, word, WORD, fill)
    for edge, arc in arcs.items():
        fill = _colour(scale, at_edge.get(edge))
        _draw_arc(axes, edge, arc, (top, top + 6 + lane * arc.lane), labels[edge], fill)
    if scale:
        strip = axes.inset_axes((left + 14, -20, 130, 7), transform=axes.transData)
        figure.colorbar(scale, strip, orientation="horizontal")
        ticks = np.linspace(scale.norm.vmin, scale.norm.vmax, 3)
        strip.set_xticks(ticks, [number(tick) for tick in ticks])
        strip.tick_params(labelsize=LABEL, colors=INK)
    return Picture(figure, graph.text)


def _draw_arc(
    axes: Any, edge: Edge, arc: Arc, ys: tuple[float, float], label: str, fill: Any
) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    (foot, y), (start, end, label_x, _) = ys, arc
    bend = 0 if edge.parent == ROOT else math.copysign(6, end - start)
    rise = [(start, foot), (start, y - 6), (start, y), (start + bend, y)]
    fall = [(end - bend, y), (end, y), (end, y - 6), (end, foot + 5)]
    turn = [Path.LINETO, Path.CURVE3, Path.CURVE3]
    path = Path(rise + fall, [Path.MOVETO, *turn, *turn, Path.LINETO])
    if edge.parent == ROOT:
        path = Path([(end, y), fall[-1]])
    axes.add_patch(PathPatch(path, fill=False, ec=INK, lw=1))
    axes.fill([end - 3, end + 3, end], [foot + 7, foot + 7, foot], fc=INK, lw=0)
    box = {"boxstyle": "round,pad=0.25", "fc": fill, "ec": INK, "lw": 0.4}
    write(axes, label_x, y, label, LABEL, fill, bbox=box)


def _by_key(
    values: Values | None, names: Mapping[Any, list[Any]], n_words: int, what: str
) -> dict[Any, float]:
    """The number of each node or edge that has one. ``names`` has the ways to refer to each."""
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        if len(names) != n_words:
            raise InputError("this DAG has more edges than words: give edges as a mapping")
        if len(values) != n_words:
            raise InputError(f"{what} has {len(values)} values, but there are {n_words} words")
        values = dict(zip(names, values, strict=True))
    known = {name for aliases in names.values() for name in aliases}
    for name, value in values.items():
        if name not in known:
            raise InputError(f"{what} has a value for {name!r}, which is not in the graph")
        if np.ndim(value) or np.asarray(value).dtype.kind not in "biuf" or math.isinf(value):
            raise InputError(f"{what} needs one finite number for {name!r}, not {value!r}")
    given = ((key, values[name]) for key in names for name in names[key][::-1] if name in values)
    return {key: float(value) for key, value in given if not math.isnan(value)}


def _scale(values: list[float], limits: tuple[float, float] | None) -> Any:
    """Both colour maps vary in lightness and avoid red against green."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize

    if limits and not -math.inf < limits[0] < limits[1] < math.inf:
        raise InputError(f"limits must be a lower and a higher number, not {limits!r}")
    if not values:
        return None
    largest = max(map(abs, values)) or 1
    low, high = limits or (-largest if min(values) < 0 else 0, largest)
    return ScalarMappable(Normalize(low, high), "PuOr_r" if low == -high else "Blues")


def _colour(scale: Any, value: float | None) -> Any:
    return PAPER if value is None else scale.to_rgba(value)


def _caption(name: str, value: float | None, separator: str) -> str:
    name = printable(name, MAX_LETTERS)
    return name if value is None else name + separator + number(value)
