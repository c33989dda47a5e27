"""What ``rlstm train`` prints at the end."""

from rlstm.experiment.curves import METRIC_NAMES
from rlstm.experiment.run import Run


def report(run: Run) -> str:
    return "\n\n".join([f"Run folder: {run.folder}", _result(run), *_examples(run)])


def _result(run: Run) -> str:
    """The test metrics, above the paper's."""
    task, recipe = run.trainer.task, run.trainer.recipe
    rows = {"this run": run.test}
    if recipe.model in task.published:
        rows["published"] = dict(task.published[recipe.model])
    lines = [
        f"{task.name}, {recipe.model} model, seed {recipe.seed}: "
        f"epoch {run.trainer.best.epoch} on the {len(task.splits.test):,} test pairs",
        " " * 10 + "".join(f"{METRIC_NAMES[name]:>10}" for name in run.test),
    ]
    for label, metrics in rows.items():
        cells = (f"{metrics[name]:.4f}" if name in metrics else "-" for name in run.test)
        lines.append(f"{label:10}" + "".join(f"{cell:>10}" for cell in cells))
    return "\n".join(lines)


def _examples(run: Run) -> list[str]:
    """The examples of ``roles``, each with the probability that it has the same meaning."""
    trainer, pairs = run.trainer, run.trainer.task.examples
    if pairs is None:
        return []
    same = trainer.probabilities(trainer.prepare(pairs))[:, 1]
    lines = [
        f'Does it mean the same as "{pairs.a[0].text}"?',
        f"  {'':32}{'P(same)':>8}   truth",
        *(
            f"  {b.text:32}{p:8.2f}   {truth}"
            for b, p, truth in zip(pairs.b, same, pairs.targets, strict=True)
        ),
    ]
    moral = [
        "Training saw neither these nouns nor this verb. Only the relations tell who chases whom.",
        "Add --model untyped to see the same network without its relation gate."
        if trainer.recipe.model == "typed"
        else "Without the relation gate, the network cannot see them.",
    ]
    return ["\n".join(lines), "\n".join(moral)]
