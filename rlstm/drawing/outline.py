"""Draws sentences down the page, a word to a row, with their arcs and a bar for each measure."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rlstm.drawing.lettering import (
    BLUE,
    INK,
    LABEL,
    MAX_LETTERS,
    ORANGE,
    WORD,
    canvas,
    printable,
    width_of,
    write,
)
from rlstm.drawing.picture import Picture, own_style
from rlstm.structure.graph import DAG, ROOT

_ROW, _LANE, _BAR, _GAP = 22.0, 9.0, 50.0, 14.0  # points
_GREY, _STRIPE = "#8c8c8c", "#f3f3f3"


class Word(NamedTuple):
    word: str
    relations: tuple[str, ...]
    """One for each of its parents."""
    gates: tuple[float, ...]
    """The share of its hidden state that each of those lets through."""
    contribution: float
    phrase: str | None = None
    """The word with all that lies under it, for which the model has this prediction."""
    prediction: Any = None
    probability: float | None = None


class Panel(NamedTuple):
    graph: DAG
    words: list[Word]


@own_style()
def draw_outline(
    panels: Sequence[Panel], title: str, notes: Sequence[str], labels: Sequence[Any]
) -> Picture:
    """``labels`` are the classes that a phrase's prediction is coloured by."""
    words = [word for panel in panels for word in panel.words]
    lanes = [_lanes(panel.graph) for panel in panels]
    largest = max(abs(word.contribution) for word in words) or 1

    # The columns start at these x. The arcs lie to the left of 0.
    left = -_LANE * max(max(own.values(), default=0) for own in lanes)
    x_word = max(width_of(_relations(word), LABEL) for word in words) + 26
    x_gate = x_word + max(width_of(_name(word), WORD) for word in words) + 5 + _GAP
    x_part = x_gate + (_BAR + 32 + _GAP if any(word.gates for word in words) else 0)
    x_answer = x_part + 2 * _BAR + 42 + _GAP
    x_phrase = x_answer + max(width_of(_answer(word), LABEL) for word in words) + _GAP
    title, height = printable(title, 80), _ROW * (len(words) + len(panels) - 1)
    right = max(
        x_phrase + 1.05 * max(width_of(_phrase(word), LABEL) for word in words),
        left + width_of(title, WORD + 2),
        left + max(width_of(note, LABEL) for note in notes),
    )
    figure, axes = canvas(left, right, -height - 15 * len(notes) - 6, 46)

    write(axes, left, 38, title, WORD + 2, ha="left")
    headings = {x_gate: "gate", x_part: "contribution"}  # Without gates, these are one place.
    if any(word.phrase for word in words):
        headings[x_answer] = "the phrase under the word"
    for x, heading in headings.items():
        write(axes, x, 10, heading, LABEL, ha="left", weight="bold")
    top = _ROW / 2
    for (graph, own), own_lanes in zip(panels, lanes, strict=True):
        ys = [top - _ROW * t for t in range(len(graph) + 1)]
        _draw_arcs(axes, graph, own_lanes, ys, x_word - 4)
        for t, (word, y) in enumerate(zip(own, ys[1:], strict=True)):
            if t % 2 == 0:
                _bar(axes, x_word - 3, right + 4, y, _STRIPE, _ROW)
            chip: dict[str, Any] = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none"}
            write(axes, x_word - 17, y, _relations(word), LABEL, ha="right", bbox=chip)
            _bar(axes, x_word - 4, x_word + width_of(_name(word), WORD) + 5, y, "white", 19, 0.8)
            write(axes, x_word, y, _name(word), WORD, ha="left")
            if word.gates:
                gate = sum(word.gates) / len(word.gates)
                _bar(axes, x_gate, x_gate + _BAR, y, "#d9d9d9")
                _bar(axes, x_gate, x_gate + _BAR * min(gate, 1), y, _GREY)
                write(axes, x_gate + _BAR + 5, y, f"{gate:.2f}", LABEL, ha="left")
            zero, share = x_part + _BAR, word.contribution / largest
            _bar(axes, zero, zero + _BAR * share, y, BLUE if share > 0 else ORANGE)
            _bar(axes, zero - 0.3, zero + 0.3, y, INK, _ROW)
            write(axes, zero + _BAR + 40, y, _signed(word.contribution, largest), LABEL, ha="right")
            if word.phrase:
                fill = _colour(word.prediction, labels)
                chip = {"boxstyle": "round,pad=0.2", "fc": fill, "ec": INK, "lw": 0.4}
                write(axes, x_answer + 2, y, _answer(word), LABEL, fill, ha="left", bbox=chip)
                write(axes, x_phrase, y, _phrase(word), LABEL, ha="left")
        top = ys[-1] - _ROW
    for j, note in enumerate(notes, 1):
        write(axes, left, -height - 15 * j, note, LABEL, ha="left")
    return Picture(figure, " / ".join(panel.graph.text for panel in panels))


def _lanes(graph: DAG) -> dict[tuple[int, int], int]:
    """A head has one trunk to its furthest child above, and one below: each one's lane, from 1."""
    trunks = []
    for t, edges in enumerate(graph.incoming[1:], 1):
        reach = [t, *(edge.child for edge in edges)]
        trunks += [(t, end) for end in (min(reach), max(reach)) if end != t]
    lanes, outermost = {}, [0] * (len(graph) + 1)  # beside the gap that follows each word
    for head, end in sorted(trunks, key=lambda trunk: abs(trunk[0] - trunk[1])):
        first, last = sorted((head, end))
        lanes[head, end] = 1 + max(outermost[first:last])
        outermost[first:last] = [lanes[head, end]] * (last - first)
    return lanes


def _draw_arcs(
    axes: Any, graph: DAG, lanes: dict[tuple[int, int], int], ys: list[float], x: float
) -> None:
    style = {"color": INK, "lw": 0.8, "solid_joinstyle": "round"}
    lane_of = {(head, end > head): lane for (head, end), lane in lanes.items()}
    for child, head, _ in graph.edges:
        y = ys[child]
        if head != ROOT:
            trunk, start = (
                -_LANE * lane_of[head, child > head],
                ys[head] + (-7.5, 7.5)[child < head],
            )
            axes.plot([x, trunk, trunk, x - 6], [start, start, y, y], **style)
        axes.fill([x - 7, x - 7, x], [y - 3, y + 3, y], fc=INK, lw=0)


def _bar(
    axes: Any, start: float, end: float, y: float, colour: str, height: float = 11, line: float = 0
) -> None:
    low, high = y - height / 2, y + height / 2
    axes.fill([start, end, end, start], [low, low, high, high], fc=colour, ec=INK, lw=line)


def _colour(label: Any, labels: Sequence[Any]) -> Any:
    """From orange for the first label to blue for the last. Any other answer is white."""
    from matplotlib.colors import LinearSegmentedColormap

    scale = LinearSegmentedColormap.from_list("", ["#f0a877", "white", "#80b9d9"])
    return scale(labels.index(label) / (len(labels) - 1)) if label in labels else "white"


def _signed(value: float, largest: float) -> str:
    return format(value, "+z.3f" if largest < 0.5 else "+z.2f" if largest < 100 else "+.2g")


def _name(word: Word) -> str:
    return printable(word.word, MAX_LETTERS)


def _relations(word: Word) -> str:
    return printable(", ".join(word.relations), MAX_LETTERS)


def _answer(word: Word) -> str:
    if word.probability is not None:
        return f"{printable(str(word.prediction), MAX_LETTERS)}  {word.probability:.2f}"
    return f"{word.prediction:.3g}" if word.phrase else ""


def _phrase(word: Word) -> str:
    words = (word.phrase or "").split(" ")
    return printable(" ".join(words if len(words) <= 7 else [*words[:3], "…", *words[-3:]]), 60)
