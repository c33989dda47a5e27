"""One training run, from a task and a recipe to a run folder."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rlstm.backend import NUMPY, Array, Backend
from rlstm.data.examples import Examples, text_of
from rlstm.data.files import write_file, write_json
from rlstm.experiment import sheets
from rlstm.experiment.checkpoint import Checkpoint
from rlstm.experiment.curves import draw_curves
from rlstm.experiment.folder import CHECKPOINT, CURVES, METRICS, PREDICTIONS, RunFolder
from rlstm.model.model import Model
from rlstm.model.saved import write_model
from rlstm.model.sources import Sources
from rlstm.parallel import workers
from rlstm.progress import log
from rlstm.training.loop import Diverged, Epoch, Trainer
from rlstm.training.predictor import Predictor
from rlstm.training.settings import Recipe
from rlstm.training.task import Task


@dataclass(frozen=True)
class Run:
    task: Task
    model: Predictor
    """With the weights of the best dev epoch."""
    metrics: dict[str, Any]
    folder: Path


def run(
    task: Task,
    recipe: Recipe,
    backend: Backend = NUMPY,
    out: Path | None = None,
    resume: bool = False,
) -> Run:
    """Train, saving each epoch that is the best on dev so far, then score the test split once."""
    trainer = Trainer(task, recipe, backend)
    folder = RunFolder(trainer.model.blueprint, out, resume)
    path, task, checkpoint = (
        folder.path,
        trainer.task,
        Checkpoint(trainer, folder.path / CHECKPOINT),
    )
    if checkpoint.path.is_file():
        checkpoint.read()
    folder.describe()
    if trainer.epochs:
        log.info("Going on after epoch %d", len(trainer.epochs))

    def save(epoch: Epoch) -> None:
        checkpoint.write()  # first, since all else can be made from it
        for name in (*PREDICTIONS.values(), CURVES):  # those of a run that is being lengthened
            (path / name).unlink(missing_ok=True)
        if epoch is trainer.best:
            write_model(path, trainer.model)
        write_json(path / METRICS, metrics_of(trainer))

    try:
        trainer.fit(save)
    except Diverged as error:
        if not trainer.epochs:
            raise
        kept = f"{path} keeps the weights of epoch {trainer.best.epoch}"
        raise Diverged(f"{error}. {kept}") from error
    except KeyboardInterrupt as interrupt:
        if checkpoint.path.exists():
            interrupt.add_note(f"To go on, repeat the command with --out {path} --resume")
        raise
    finally:
        if not checkpoint.path.exists():
            folder.give_up()
    if resume:  # The run may have been stopped between its checkpoint and its weights.
        write_model(path, trainer.model)

    return finish(Run(task, trainer.model, metrics_of(trainer), path))


def finish(trained: Run) -> Run:
    """Score the test split, and write the last files."""
    task, path = trained.task, trained.folder
    name, split = ("test", task.splits.test) if task.splits.test else ("dev", task.splits.dev)
    p = outputs(task, trained.model, split)
    texts = split.texts or [tuple(map(text_of, row.sentences)) for row in split.rows]
    table = sheets.predictions(texts, split.arity, task.target, p, split.targets)
    write_file(path / PREDICTIONS[name], table.encode("utf-8"))
    if name == "test":
        trained.metrics["test"] = defined(task.target.measure(p, split.targets))
    write_json(path / METRICS, trained.metrics)
    draw_curves(trained.metrics, path / CURVES)
    return trained


def outputs(task: Task, model: Predictor, split: Examples) -> Array:
    """Computed just as a loaded model would, but with the vectors that the task has at hand."""
    with workers(jobs=1):
        return Model(model, Sources.of_task(model.blueprint, task.vectors)).outputs(split.rows)


def metrics_of(trainer: Trainer) -> dict[str, Any]:
    """The contents of ``metrics.json``, but for the test scores."""
    return {
        "task": trainer.task.name,
        "model": trainer.recipe.model,
        "recipe": trainer.recipe.name,
        "seed": trainer.recipe.seed,
        "backend": trainer.backend.name,
        "best_epoch": trainer.best.epoch,
        "dev": defined(trainer.best.dev),
        "test": None,
        "epochs": [{**asdict(epoch), "dev": defined(epoch.dev)} for epoch in trainer.epochs],
    }


def defined(metrics: Mapping[str, float]) -> dict[str, float | None]:
    """JSON has no NaN."""
    return {name: value if math.isfinite(value) else None for name, value in metrics.items()}
