"""Charts of results over seeds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlstm.backend import Array
from rlstm.drawing.lettering import BLUE, INK, MAX_LETTERS, ORANGE, printable
from rlstm.drawing.picture import Picture, own_style

_MOST_BARS = 25


@own_style()
def draw_magnitudes(names: Sequence[str], magnitudes: Array, counts: Array) -> Picture:
    """Relations, largest first, with a row of ``magnitudes`` for each run, and any ``counts``."""
    from matplotlib.figure import Figure

    names, mean = [printable(name, MAX_LETTERS) for name in names], magnitudes.mean(axis=0)
    rows = np.arange(min(len(names), _MOST_BARS))
    figure = Figure(figsize=(9 if len(counts) else 4.5, 5), layout="constrained")
    bars, *beside = figure.subplots(1, 2 if len(counts) else 1, squeeze=False)[0]
    bars.barh(rows, mean[rows], color=BLUE, alpha=0.6)
    for run in magnitudes if len(magnitudes) > 1 else ():
        bars.plot(run[rows], rows, ".", color=INK, ms=3)
    bars.set_yticks(rows, names[: len(rows)], parse_math=False)
    bars.set(xlabel="magnitude" + " (a dot for each run)" * (len(magnitudes) > 1))
    bars.set(ylim=(len(rows) - 0.4, -0.6), title=f"the largest {len(rows)} of {len(names)}")
    for axes in beside:
        axes.plot(counts, mean, "o", color=BLUE, ms=4)
        axes.set(xscale="log", xlabel="count in the training trees", ylabel="magnitude")
        axes.set(title="against frequency")
        axes.margins(x=0.12)
        figure.draw_without_rendering()
        taken: list[Any] = []
        for name, *point in zip(names, counts, mean, strict=True):
            style = {"textcoords": "offset points", "size": 8, "parse_math": False}
            label = axes.annotate(name, point, (4, 2), **style)
            if (box := label.get_window_extent()).count_overlaps(taken):
                label.remove()
            else:
                taken.append(box)
    return Picture(figure, "the relations' magnitudes")


@own_style()
def draw_learning(curves: Mapping[str, Mapping[str, Array]]) -> Picture:
    """A panel for each measure, with two models' (seeds, epochs) as a mean and a band of ± 1 sd."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(4.2 * len(curves), 3.4), layout="constrained")
    for axes, (measure, models) in zip(
        figure.subplots(1, len(curves)), curves.items(), strict=True
    ):
        for (name, runs), style in zip(
            models.items(), [(BLUE, "o-"), (ORANGE, "s--")], strict=True
        ):
            epochs, mean = np.arange(1, runs.shape[1] + 1), runs.mean(axis=0)
            sd = runs.std(axis=0, ddof=len(runs) > 1)
            axes.plot(epochs, mean, style[1], color=style[0], ms=4, label=name)
            axes.fill_between(epochs, mean - sd, mean + sd, color=style[0], alpha=0.15, lw=0)
        axes.set(xlabel="epoch", ylabel=measure)
        axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        axes.legend(frameon=False)
    return Picture(figure, "learning curves")
