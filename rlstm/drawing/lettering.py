"""A page measured in points, and text on it that stays text."""

from typing import Any

import numpy as np

from rlstm.drawing.picture import any_script

MAX_LETTERS = 40  # of a word or relation; the rest becomes an ellipsis
WORD, LABEL, MARGIN = 12, 10, 10  # font sizes and the margin, in points
INK, PAPER = "#333333", "#ffffff"
BLUE, ORANGE = "#0072B2", "#D55E00"  # distinct to colour-blind readers too


def canvas(left: float, right: float, low: float, high: float) -> tuple[Any, Any]:
    """A figure, and axes that fill it but for a margin."""
    from matplotlib.figure import Figure

    xs, ys = (left - MARGIN, right + MARGIN), (low - MARGIN, high + MARGIN)
    figure = Figure(figsize=((xs[1] - xs[0]) / 72, (ys[1] - ys[0]) / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=xs, ylim=ys)
    axes.set_axis_off()
    return figure, axes


def write(
    axes: Any, x: float, y: float, text: str, size: float, on: Any = PAPER, **style: Any
) -> None:
    from matplotlib.colors import to_rgb

    ink = "black" if np.dot(to_rgb(on), (0.3, 0.59, 0.11)) > 0.5 else "white"
    style = {"ha": "center", "va": "center", "parse_math": False, **style}
    axes.text(x, y, text, size=size, color=ink, **style)


def number(value: float) -> str:
    return format(value, ".2g" if abs(value) < 1 else ".0f" if 100 <= abs(value) < 1e6 else ".3g")


def printable(text: str, most: int) -> str:
    text = "".join(letter if letter >= " " else " " for letter in text)  # XML forbids the others
    return text if len(text) <= most else text[: most - 1] + "…"


def width_of(text: str, size: float) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font, measure = FontProperties(size=size), text_to_path.get_text_width_height_descent
    with any_script():
        return max(measure(line, font, ismath=False)[0] for line in text.split("\n"))
