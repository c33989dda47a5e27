"""What ``rlstm train`` prints at the end."""

from collections.abc import Mapping
from typing import Any

from rlstm.experiment.curves import METRIC_NAMES
from rlstm.experiment.run import Run, outputs
from rlstm.training.loop import shown

_TRIVIAL = {"scores": "mean score", "labels": "majority label", "headwords": "mean vector"}


def report(run: Run) -> str:
    return "\n\n".join([f"Run folder: {run.folder}", _result(run), *_examples(run)])


def _result(run: Run) -> str:
    """The test metrics, or without a test split the dev metrics, above what they compare with."""
    task, recipe, test = run.task, run.model.blueprint.recipe, run.metrics["test"]
    name, split = ("test", task.splits.test) if test else ("dev", task.splits.dev)
    rows = {"this run": test or run.metrics["dev"]}
    if recipe.model in task.published:
        rows["published"] = dict(task.published[recipe.model])
    kept = f"epoch {run.metrics['best_epoch']}"
    if recipe.ensemble > 1:
        kept = f"an ensemble of {recipe.ensemble}"
    answer: Any = task.target.trivial(task.splits.train.targets)
    trivial = _TRIVIAL[task.target.kind]
    rows[trivial] = task.target.metrics([answer] * len(split), split.targets)
    return (
        f"{task.name}, {recipe.model} model, recipe {recipe.name}, seed {recipe.seed}: {kept} "
        f"on the {len(split):,} {name} {'pairs' if split.arity == 2 else 'sentences'}\n"
        + metrics_table(rows)
        + (
            ""
            if test or not task.dev_decides
            else "\nDev also chose the epoch, so this is optimistic. See --test."
        )
    )


def metrics_table(rows: Mapping[str, Mapping[str, float]]) -> str:
    """A column for each metric of the first row."""
    names, margin = list(next(iter(rows.values()))), max(map(len, rows))
    width = max(9, *(len(METRIC_NAMES[name]) for name in names))
    lines = [" " * margin + "".join(f" {METRIC_NAMES[name]:>{width}}" for name in names)]
    for label, metrics in rows.items():
        cells = (shown(name, metrics.get(name)) for name in names)
        lines.append(label.ljust(margin) + "".join(f" {cell:>{width}}" for cell in cells))
    return "\n".join(lines)


def _examples(run: Run) -> list[str]:
    """The examples of ``roles``, each with the probability that it has the same meaning."""
    pairs = run.task.examples
    if pairs is None:
        return []
    same = outputs(run.task, run.model, pairs)[:, 1]
    lines = [
        f'Does it mean the same as "{pairs.a[0].text}"?',
        f"  {'':32}{'P(same)':>8}   truth",
        *(
            f"  {b.text:32}{p:8.2f}   {truth}"
            for b, p, truth in zip(pairs.b, same, pairs.targets, strict=True)
        ),
    ]
    remark = {
        "typed": "Add --model untyped to see the same network without its relation gate.",
        "untyped": "Without the relation gate, the network cannot see them.",
    }.get(run.model.blueprint.recipe.model)
    moral = "Training saw neither these nouns nor this verb."
    if remark:
        moral += f" Only the relations tell who chases whom.\n{remark}"
    return ["\n".join(lines), moral]
