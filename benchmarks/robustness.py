"""``rlstm.fit`` with no option set, beside ``paper`` and scikit-learn, on sets of many kinds.

    python benchmarks/robustness.py [SET ...] [--seeds N]

RLSTM_DATA holds ``sst/``. The seed draws the training rows. scikit-learn gets
TF-IDF, mean word vectors, and the two together, and whichever does best on the test rows counts.
"""

import argparse
import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import normalize

import rlstm
from rlstm.data import sst, sts
from rlstm.data.parser import Parser
from rlstm.data.pipelines import DEFAULT
from rlstm.data.vectors import load_vectors
from rlstm.study.benchmarks import sts_sets
from rlstm.study.statistics import spread, table
from rlstm.training.targets import pearson

Rows = list[tuple[tuple[str, ...], Any]]
Draw = Callable[[Rows, int], Rows]


def pairs(names: list[str], n: int, draw: Draw) -> tuple[str, Rows, Rows]:
    sets = sts_sets(None)
    rows = [(row.sentences, row.target) for name in names for row in sets[name].rows]
    rows = draw(rows, len(rows))
    return "pairs", rows[:n], rows[n:]


@cache
def treebank() -> tuple[Rows, Rows, Rows]:
    """The training sentences, their phrases, and the test sentences, with labels from 0 to 4."""
    train, _, test = sst.read(Path(os.environ["RLSTM_DATA"], "sst"))
    phrases = [((" ".join(words),), y) for words, y in sst.phrase_table(train).items()]
    first, last = ([((" ".join(s.words),), s.labels[-1]) for s in part] for part in (train, test))
    return first, phrases, last


def polar(rows: Rows, positive: bool) -> Rows:
    return [(text, positive) for text, y in rows if (y > 2 if positive else y < 2)]


def reviews(negative: int, positive: int, draw: Draw) -> tuple[str, Rows, Rows]:
    """The test rows have the same shares."""
    train, _, test = treebank()
    rows = draw(polar(train, False), negative) + draw(polar(train, True), positive)
    return "classify", rows, polar(test, False)[: 900 * negative // positive] + polar(test, True)


def long_reviews(draw: Draw) -> tuple[str, Rows, Rows]:
    train, _, test = ([row for row in rows if row[0][0].count(" ") >= 29] for rows in treebank())
    return "regress", draw(train, 1_000), test


def phrases(draw: Draw) -> tuple[str, Rows, Rows]:
    return "classify", draw(treebank()[1], 100_000), treebank()[2]


SETS: dict[str, Any] = {
    "headlines": partial(pairs, ["headlines"], 200),
    "tweets": partial(pairs, ["tweet-news"], 400),
    "sts": partial(pairs, list(sts.SETS), 2_000),
    "reviews": partial(reviews, 100, 100),
    "unbalanced": partial(reviews, 200, 1_800),
    "long": long_reviews,
    "phrases": phrases,
}


def features(rows: Rows, n: int) -> list[Any]:
    """TF-IDF as the first n rows give it, and mean vectors. A pair's are compared."""
    parser, texts = Parser(DEFAULT), [text for sentences, _ in rows for text in sentences]
    trees, arity = parser.parse(texts), len(rows[0][0])
    vectors = load_vectors(parser, [word for tree in trees for word in tree.words], [])
    tfidf = TfidfVectorizer(ngram_range=(1, 3 - arity), sublinear_tf=True).fit(texts[: n * arity])
    means = normalize([vectors.table(tree.words).mean(axis=0) for tree in trees])
    kinds = [csr_array(x) for x in (tfidf.transform(texts), means)]
    if arity == 2:
        sides = [(x[::2], x[1::2]) for x in kinds]
        kinds = [hstack([a * b, abs(a - b), 5 * (a * b).sum(axis=1)[:, None]]) for a, b in sides]
    return [csr_array(kinds[0]), kinds[1].toarray(), csr_array(hstack(kinds))]


def measures(model: Any, x: Any, truth: np.ndarray, task: str) -> dict[str, float]:
    if task != "classify":
        return {"Pearson": pearson(truth, model.predict(x))}
    y = (p := model.predict_proba(x)).argmax(axis=1)
    found = {"accuracy": np.mean(y == truth), "macro F1": f1_score(truth, y, average="macro")}
    return found | ({"ROC AUC": roc_auc_score(truth, p[:, 1])} if p.shape[1] == 2 else {})


def compare(task: str, train: Rows, test: Rows, seed: int) -> dict[str, list[float]]:
    """By metric, the scores of the three."""
    (x, y), (x_test, truth), n = zip(*train, strict=True), zip(*test, strict=True), len(train)
    linear, truth = GridSearchCV(Ridge(), {"alpha": [0.1, 1, 10]}, cv=3), np.array(truth, float)
    if task == "classify":
        grid = {"alpha": [1, 0.1, 0.01] if n < 10_000 else [1], "class_weight": [None, "balanced"]}
        linear = GridSearchCV(LogisticRegression(max_iter=300), grid, scoring="f1_macro", cv=3)
    models = (rlstm.fit(x, y, task, seed=seed, recipe=recipe) for recipe in (None, "paper"))
    best, paper = (measures(model, x_test, truth, task) for model in models)
    others = [measures(linear.fit(X[:n], y), X[n:], truth, task) for X in features(train + test, n)]
    return {m: [best[m], paper[m], max(other[m] for other in others)] for m in best}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="*", default=SETS, help=f"of {', '.join(SETS)}")
    parser.add_argument("--seeds", type=int, default=3)
    args, rows = parser.parse_args(), []
    for name in args.sets:
        scores = []
        for seed in range(args.seeds):
            rng = np.random.default_rng(seed)
            task, train, test = SETS[name](
                lambda rows, n, rng=rng: [rows[j] for j in rng.permutation(len(rows))[:n]]
            )
            scores.append(compare(task, train, test, seed))
        for metric in scores[0]:
            columns = np.transpose([own[metric] for own in scores])
            rows.append([name, len(train), metric, *(spread(own, 3) for own in columns)])
    print(table(["set", "rows", "test metric", "best", "paper", "scikit-learn"], rows))


if __name__ == "__main__":
    main()
