"""The three tests of the TreeDict paper, for any model: ``sts14``, ``sick`` and ``polarity``."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlstm.backend import Array
from rlstm.data import sick, sst, sts
from rlstm.data.download import Download, benchmark_folder, fetch
from rlstm.data.examples import Examples
from rlstm.model.model import Model
from rlstm.model.search import cosine
from rlstm.study.svm import f1_scores, train_svm
from rlstm.training.targets import pearson, spearman

type Rows = dict[str, dict[str, float]]

_COSTS = (0.001, 0.01, 0.1)
_POLARITIES = {"5-label": np.arange(5), "3-label": np.array([0, 0, 1, 2, 2])}


class Scored(NamedTuple):
    what: str
    rows: Rows


def sts14(model: Model, data: Path | None = None) -> Scored:
    sets = sts_sets(data)
    scores = similarities(model, Examples([row for own in sets.values() for row in own.rows]))
    parts = np.split(scores, np.cumsum(list(map(len, sets.values())))[:-1])
    rows = {name: _agreement(y, sets[name].targets) for name, y in zip(sets, parts, strict=True)}
    return Scored(f"STS 2014 without OnWN, {len(scores):,} pairs, {_how(model)}", rows)


def sick_test(model: Model, data: Path | None = None) -> Scored:
    pairs, labels = sick_pairs(data), np.array(sick_pairs(data, "entailment").targets)
    scores, truth = similarities(model, pairs), np.array(pairs.targets)
    rows = {"all": _agreement(scores, truth)}
    for label in "NEUTRAL", "ENTAILMENT", "CONTRADICTION":
        rows[label.lower()] = _agreement(scores[labels == label], truth[labels == label])
    return Scored(f"SICK's test split, {len(scores):,} pairs, {_how(model)}", rows)


def polarity(model: Model, data: Path | None = None, most: int = sys.maxsize) -> Scored:
    """``most`` thins each split out to so many sentences."""
    parts = [part[:: len(part) // most + 1] for part in sst.read(_folder(data, "sst", sst.FILES))]
    x = [model.encode(trees).astype(float) for trees in sst.parsed(parts, model.sources.parser)]
    centre, scale = x[0].mean(axis=0), x[0].std(axis=0) + 1e-12
    train, dev, test = (np.c_[(own - centre) / scale, np.ones(len(own))] for own in x)
    rows = {}
    for name, merged in _POLARITIES.items():
        y_train, y_dev, y_test = (merged[[s.labels[-1] for s in part]] for part in parts)
        trained = [train_svm(train, y_train, C, even) for C in _COSTS for even in (False, True)]
        on_dev = [sum(f1_scores((dev @ W).argmax(axis=1), y_dev).values()) for W in trained]
        W = trained[np.argmax(on_dev)]
        rows[name] = f1_scores((test @ W).argmax(axis=1), y_test)
    what = f"SST's {len(test):,} test sentences, by a linear SVM on the sentence vectors"
    return Scored(
        what + (". This model was trained on SST" * (model.blueprint.task == "sst")), rows
    )


BENCHMARKS: dict[str, Callable[[Model, Path | None], Scored]] = {
    "sts14": sts14,
    "sick": sick_test,
    "polarity": polarity,
}
FOLDERS = {"sts14": "sts2014", "sick": "sick", "polarity": "sst"}


def sts_sets(data: Path | None) -> dict[str, Examples]:
    return sts.read(_folder(data, "sts2014", sts.FILES))


def sick_pairs(data: Path | None, target: str = "relatedness") -> Examples:
    return sick.read_texts(_folder(data, "sick", sick.FILES), target).test


def similarities(model: Model, pairs: Examples) -> Array:
    trees, n = model.sources.parser.parse(pairs.sentences), len(pairs)
    if model.blueprint.head == "symmetric":
        return model.predict(zip(trees[:n], trees[n:], strict=True))
    vectors = model.encode(trees)
    return cosine(vectors[:n], vectors[n:])


def _how(model: Model) -> str:
    by_head = model.blueprint.head == "symmetric"
    return "by the model's own score" if by_head else "by the cosine of the sentence vectors"


def _agreement(scores: Array, truth: Array | Sequence[float]) -> dict[str, float]:
    return {f.__name__: f(scores, np.asarray(truth)) for f in (pearson, spearman)}


def _folder(data: Path | None, name: str, files: Sequence[Download]) -> Path:
    hint = "Or name their folder with --data."
    return benchmark_folder(data, name, files, lambda *missing: fetch(missing, hint))
