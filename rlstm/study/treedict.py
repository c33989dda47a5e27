"""Tables 1 to 3 of the TreeDict paper, and the reverse dictionary."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from rlstm.backend import Array
from rlstm.data import sts
from rlstm.study import benchmarks
from rlstm.study.bench import Bench, options
from rlstm.study.runs import scores
from rlstm.study.statistics import paired, spread, table
from rlstm.training import published
from rlstm.training.targets import pearson, spearman

SEEDS = 3
_WIDE = {"dim": 250}
_LINKED = {"dim": 250, "backward_link": 0.1}
_ROWS: dict[str, Mapping[str, Any]] = {
    "DictRep-BoW": {"model": "mean"},
    "DictRep-RNN": {"model": "lstm"},
    "TreeDict-Seq": {"model": "treedict-seq"},
    "TreeDict-Seq 250": {"model": "treedict-seq", **_WIDE},
    "TreeDict-Seq 250BL": {"model": "treedict-seq", **_LINKED},
    "TreeDict-Dep": {"model": "treedict"},
    "TreeDict-Dep 250": {"model": "treedict", **_WIDE},
    "TreeDict-Dep 250BL": {"model": "treedict", **_LINKED},
    "BoW, ranking loss": {"model": "mean", "loss": "ranking"},
    "typed child-sum": {"model": "typed"},
}
_SICK = ("neutral", "entailment", "contradiction", "all")
_QUOTED = "published; not run"


def table1(bench: Bench) -> str:
    """TreeDict's table 1: similarity, as Spearman/Pearson of the cosine"""
    rows, means = [], {}
    for name in dict.fromkeys([*_ROWS, *published.SIMILARITY]):
        if name in _ROWS:
            parts = _measured(bench, name, "sts14", sts.SETS), _measured(bench, name, "sick", _SICK)
            both = np.concatenate(parts, axis=1)[..., ::-1]  # (seeds, sets, Spearman and Pearson)
            widest = both.std(axis=0, ddof=len(both) > 1).max()
            rows.append([name, *map(_slashed, both.mean(axis=0)), f"{widest:.3f}"])
            means[name] = parts[0][..., 0].mean(axis=1), parts[1][:, -1, 0]
        if name in published.SIMILARITY:
            label = "*published*" if name in _ROWS else f"{name}, *{_QUOTED}*"
            rows.append([label, *(f"*{cell}*" for cell in published.SIMILARITY[name].split()), ""])
    header = ["model", *sts.SETS, *(f"SICK {name}" for name in _SICK), "largest sd"]
    differences = [
        [f"{a} minus {b}", *(paired(x, y, 3) for x, y in zip(means[a], means[b], strict=True))]
        for a, b in [
            ("DictRep-BoW", "TreeDict-Dep"),
            ("TreeDict-Dep", "TreeDict-Seq"),
            ("TreeDict-Dep", "DictRep-RNN"),
            ("typed child-sum", "TreeDict-Dep"),
        ]
    ]
    overall = [[name, *(spread(own, 3) for own in pair)] for name, pair in means.items()]
    summary = table(["Pearson", "STS 2014, mean of the five", "SICK"], overall + differences)
    return f"{table(header, rows)}\n\n{summary}"


def table2(bench: Bench) -> str:
    """TreeDict's table 2: how alike the models score SICK, as Spearman/Pearson"""
    pairs, names = benchmarks.sick_pairs(bench.data_of("sick")), list(published.AGREEMENT)
    cosines = {
        name: [benchmarks.similarities(m, pairs) for m in bench.models("dict", SEEDS, _ROWS[name])]
        for name in names
    }

    def cell(a: str, b: str, quoted: str) -> str:
        seeds = zip(cosines[a], cosines[b], strict=True)
        ours = np.mean([[spearman(x, y), pearson(x, y)] for x, y in seeds], axis=0)
        return f"{_slashed(ours)} (*{quoted}*)"

    rows = [
        [a, *[""] * j, *(cell(a, b, q) for b, q in zip(names[j + 1 :], quoted, strict=True))]
        for j, (a, quoted) in enumerate(published.AGREEMENT.items())
    ]
    return table(["ours (*published*)", *names[1:]], rows[:-1])


def table3(bench: Bench) -> str:
    """TreeDict's table 3: polarity on SST, as the F1 of a linear SVM"""
    f1 = {name: _measured(bench, name, "polarity", ("5-label", "3-label")) for name in _ROWS}
    rows = []
    for name in dict.fromkeys([*_ROWS, *published.POLARITY]):
        quoted = [f"{value:.2f}" for value in published.POLARITY.get(name, ())] or ["", ""]
        ours = [spread(own, 3) for own in _columns(f1[name])] if name in f1 else [""] * 4
        label = name if name in f1 else f"{name}, *{_QUOTED}*"
        rows.append([label, *ours[:2], quoted[0], *ours[2:], quoted[1]])
    for a, b in [
        ("TreeDict-Dep", "TreeDict-Seq"),
        ("TreeDict-Dep 250BL", "TreeDict-Dep 250"),
        ("TreeDict-Seq 250BL", "TreeDict-Seq 250"),
    ]:
        gains = [paired(x, y, 3) for x, y in zip(_columns(f1[a]), _columns(f1[b]), strict=True)]
        rows.append([f"{a} minus {b}", gains[0], "", "", gains[2], "", ""])
    kinds = ["macro", "weighted", "published"]
    return table(["model", *(f"{n} labels, {kind}" for n in (5, 3) for kind in kinds)], rows)


def reverse(bench: Bench) -> str:
    """The reverse dictionary: where a held-out definition ranks its word"""
    digits = {"median_rank": 0, "accuracy_at_10": 3, "accuracy_at_100": 3, "cosine": 3}
    rows = [
        [name, options(settings), *(spread(scores(results, m), n) for m, n in digits.items())]
        for name, settings in _ROWS.items()
        for results in [bench.results("dict", SEEDS, settings)]
    ]
    return table(["model", "options", "median rank", "in top 10", "in top 100", "cosine"], rows)


def _measured(bench: Bench, name: str, benchmark: str, sets: tuple[str, ...]) -> Array:
    """(seeds, sets, metrics)"""
    data = bench.data_of(benchmarks.FOLDERS[benchmark])
    models = bench.models("dict", SEEDS, _ROWS[name])
    measure = benchmarks.BENCHMARKS[benchmark]
    if bench.quick and benchmark == "polarity":
        measure = partial(benchmarks.polarity, most=300)
    found = (measure(model, data).rows for model in models)
    return np.array([[list(rows[own].values()) for own in sets] for rows in found])


def _columns(values: Array) -> Array:
    return values.reshape(len(values), -1).T


def _slashed(pair: Array) -> str:
    return "/".join(f"{value:.2f}".replace("0.", ".") for value in pair)
