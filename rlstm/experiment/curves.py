"""The picture of a run's learning curves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rlstm.drawing.lettering import BLUE, ORANGE
from rlstm.drawing.picture import Picture, own_style

METRIC_NAMES = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "mse": "MSE",
    "accuracy": "accuracy",
    "median_rank": "median rank",
    "accuracy_at_10": "in top 10",
    "accuracy_at_100": "in top 100",
    "mrr": "MRR",
    "cosine": "cosine",
    "macro_f1": "macro F1",
    "weighted_f1": "weighted F1",
}


@own_style()
def draw_curves(metrics: Mapping[str, Any], path: Path) -> None:
    """The training loss and each dev metric by epoch, with the kept epoch ringed."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    epochs, best = metrics["epochs"], metrics["best_epoch"]
    series = {"training loss": [epoch["loss"] for epoch in epochs]}
    series |= {f"dev {METRIC_NAMES[m]}": [e["dev"][m] for e in epochs] for m in metrics["dev"]}
    rows = 1 if len(series) <= 4 else 2
    figure = Figure(figsize=(3.2 * len(series) / rows, 0.4 + 3 * rows), layout="constrained")
    panels = figure.subplots(rows, len(series) // rows).ravel()
    figure.suptitle("{task}: {model} model, recipe {recipe}, seed {seed}".format_map(metrics))
    for axes, (name, values) in zip(panels, series.items(), strict=True):
        axes.plot([epoch["epoch"] for epoch in epochs], values, ".-", color=BLUE)
        (ring,) = axes.plot([best], [values[best - 1]], "o", ms=10, mfc="none", c=ORANGE)
        axes.set(xlabel="epoch", ylabel=name)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
    figure.legend([ring], [f"kept: epoch {best}"], loc="upper right", frameon=False)
    Picture(figure, "learning curves").save(path)
