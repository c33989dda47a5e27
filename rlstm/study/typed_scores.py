"""Tables 2 and 6 and figure 8 of the typed paper: how well each model scores, and how soon."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlstm.backend import Array
from rlstm.drawing.charts import draw_learning
from rlstm.study.bench import Bench, options
from rlstm.study.runs import Result, scores
from rlstm.study.statistics import paired, spread, table
from rlstm.training import published

SEEDS = 10
"""For the typed and untyped models on SICK, whose difference is small."""

TYPED, UNTYPED = {"model": "typed"}, {"model": "untyped"}
UNIVERSAL = {"model": "typed", "scheme": "universal"}

# Each row's name in the paper, its seeds, and its settings. Any beyond the model were set on dev.
_SICK: list[tuple[str, int, Mapping[str, Any]]] = [
    ("Mean vectors", 3, {"model": "mean"}),
    ("Seq. LSTM", 3, {"model": "lstm"}),
    ("Seq. Bi-LSTM", 3, {"model": "bilstm"}),
    ("Seq. GRU", 3, {"model": "gru"}),
    ("DT-RNN", 3, {"model": "dt-rnn"}),
    ("SDT-RNN", 3, {"model": "sdt-rnn"}),
    ("DT-GRU", 3, {"model": "dt-gru"}),
    ("DT-LSTM", SEEDS, UNTYPED),
    ("Typed DT-LSTM", SEEDS, TYPED),
    ("", SEEDS, UNIVERSAL),
    ("", 3, {"model": "rlstm"}),
    ("", 3, {"model": "constituency"}),
]
# The sizes of the two-layer models are those of Tai et al. (2015), from whom the paper quotes them.
_SST: list[tuple[str, int, int, Mapping[str, Any]]] = [
    ("LSTM", 2, 3, {"model": "lstm"}),
    ("Bi-LSTM", 2, 3, {"model": "bilstm"}),
    ("2-layer LSTM", 2, 3, {"model": "lstm2", "dim": 120}),
    ("2-layer Bi-LSTM", 2, 3, {"model": "bilstm2", "dim": 120}),
    ("CT-LSTM", 2, 5, {"model": "constituency"}),
    ("DT-LSTM", 2, 5, UNTYPED),
    ("Typed DT-LSTM", 2, 5, TYPED),
    ("CT-LSTM, 5 classes", 5, 5, {"model": "constituency"}),
]


def table2(bench: Bench) -> str:
    """Table 2: relatedness on SICK"""
    rows = []
    for name, seeds, settings in _SICK:
        results = bench.results("sick", seeds, settings)
        quoted = published.SICK[settings["model"]] if name else {}
        ours = [spread(scores(results, metric)) for metric in ("pearson", "mse")]
        rows.append([name, options(settings), len(results), *_beside(ours, quoted)])
    for name, quoted in published.SICK_ONLY_QUOTED.items():
        rows.append([name, "quoted, not run", "", *_beside(["", ""], quoted)])
    typed, untyped = (bench.results("sick", SEEDS, model) for model in (TYPED, UNTYPED))
    gains = [paired(scores(typed, m), scores(untyped, m)) for m in ("pearson", "mse")]
    header = ["model", "options", "seeds", "Pearson", "published", "MSE", "published"]
    return f"{table(header, rows)}\n\nTyped minus untyped: Pearson {gains[0]}, MSE {gains[1]}."


def table6(bench: Bench) -> str:
    """Table 6: sentiment on SST"""
    rows, accuracy = [], {}
    for name, classes, seeds, settings in _SST:
        results = bench.results(f"sst-{classes}", seeds, settings)
        ours = accuracy[name] = 100 * np.array(scores(results, "accuracy"))
        quoted = f"{100 * published.SST[classes][settings['model']]['accuracy']:.1f}"
        rows.append([name, options(settings), len(results), spread(ours, 1), quoted])
    gain = paired(accuracy["Typed DT-LSTM"], accuracy["DT-LSTM"], 1)
    header = ["model", "options", "seeds", "accuracy (%)", "published"]
    return f"{table(header, rows)}\n\nTyped minus untyped: {gain} points."


def figure8(bench: Bench) -> str:
    """Figure 8: learning curves on SICK"""
    runs = {model["model"]: bench.results("sick", SEEDS, model) for model in (TYPED, UNTYPED)}
    curves = {
        label: {model: _by_epoch(results, metric) for model, results in runs.items()}
        for label, metric in [("dev Pearson", "pearson"), ("dev MSE", "mse")]
    }
    typed, untyped = curves["dev Pearson"].values()
    rows = [
        [epoch, spread(a), spread(b), paired(a, b)]
        for epoch, (a, b) in enumerate(zip(typed.T, untyped.T, strict=True), 1)
        if epoch in (1, 2, 3, 5, 10)
    ]
    return "\n\n".join(
        [
            bench.show(draw_learning(curves), "figure8"),
            table(["dev Pearson after epoch", "typed", "untyped", "typed minus untyped"], rows),
        ]
    )


def _beside(ours: list[str], quoted: Mapping[str, float]) -> list[str]:
    theirs = [f"{quoted[metric]:.4f}" if metric in quoted else "" for metric in ("pearson", "mse")]
    return [ours[0], theirs[0], ours[1], theirs[1]]


def _by_epoch(results: list[Result], metric: str) -> Array:
    return np.array([[e["dev"][metric] for e in r.metrics["epochs"]] for r in results], float)
