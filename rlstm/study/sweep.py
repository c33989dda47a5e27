"""Trains every combination of settings with several seeds, and compares them."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from rlstm.errors import InputError
from rlstm.experiment.curves import METRIC_NAMES
from rlstm.study.runs import Result, Runs, scores
from rlstm.study.statistics import paired, spread, table
from rlstm.training.loop import Diverged
from rlstm.training.recipes import recipe_for, unused
from rlstm.training.settings import Recipe

MAX_RUNS = 10_000


def grid(
    task: str, name: str | None, random_vectors: bool, values: Mapping[str, Sequence[Any]]
) -> dict[str, Recipe]:
    """Each distinct recipe, under the settings in which it differs from the others."""
    if prod(map(len, values.values())) > MAX_RUNS:
        raise InputError(f"the grid has more than {MAX_RUNS:,} combinations")
    recipes = dict.fromkeys(
        recipe_for(task, name, random_vectors, {}, dict(zip(values, chosen, strict=True)), True)
        for chosen in product(*values.values())
    )
    varied = [key for key in values if len({getattr(recipe, key) for recipe in recipes}) > 1]
    labelled = {}
    for recipe in recipes:
        keys = [key for key in varied or ["model"] if key not in unused(task, recipe)]
        labelled[", ".join(f"{key} {getattr(recipe, key)}" for key in keys)] = recipe
    return labelled


def sweep(runs: Runs, recipes: Mapping[str, Recipe], seeds: range) -> str:
    """A report in Markdown."""
    results, diverged = {}, []
    runs.train(recipes.values(), seeds)
    for label, recipe in recipes.items():
        try:
            results[label] = runs.over_seeds(recipe, seeds)
        except Diverged:
            diverged.append(label)
    if not results:
        raise Diverged("every setting's loss turned NaN or infinite. Try a smaller --lr")
    chief = runs.task.target.chief_metric
    means = {label: np.mean(scores(own, chief, "dev")) for label, own in results.items()}
    best = max(means, key=lambda label: np.nan_to_num(means[label], nan=-np.inf))
    parts = [
        f"{runs.task.name}: mean ± standard deviation over seeds {seeds[0]} to {seeds[-1]}. "
        f"The runs are in {runs.folder}"
    ]
    for split in ("dev", "test") if runs.task.splits.test else ("dev",):
        parts.append(_table(results, split, chief))
    if len(results) > 1:
        parts.append(
            f"Best on dev: {best}. Choose by dev, never by test.\n"
            "A difference is from the first row, seed by seed, with its 95% interval; bold if that "
            "leaves out zero.\nAmong twenty equally good settings, expect one to be bold by chance."
        )
    if diverged:
        parts.append(f"Left out, since the loss turned NaN or infinite: {'; '.join(diverged)}.")
    return "\n\n".join(parts)


def _table(results: Mapping[str, list[Result]], split: str, chief: str) -> str:
    first = next(iter(results.values()))
    names = list(first[0].metrics[split])
    header = [split, *(METRIC_NAMES[name] for name in names), f"{METRIC_NAMES[chief]} difference"]
    rows = [
        [
            label,
            *(spread(scores(own, name, split)) for name in names),
            "" if own is first else paired(scores(own, chief, split), scores(first, chief, split)),
        ]
        for label, own in results.items()
    ]
    return table(header, rows) if len(rows) > 1 else table(header[:-1], [rows[0][:-1]])
