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
from rlstm.experiment.curves import draw_curves
from rlstm.experiment.folder import CURVES, METRICS, PREDICTIONS, RunFolder
from rlstm.model.model import Model
from rlstm.model.saved import write_model
from rlstm.model.sources import Sources
from rlstm.progress import log
from rlstm.training.loop import Diverged, Epoch, Trainer
from rlstm.training.recipes import Recipe
from rlstm.training.task import Task


@dataclass(frozen=True)
class Run:
    trainer: Trainer
    """It holds the model, with the weights of the best dev epoch."""
    test: dict[str, float] | None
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
    folder = RunFolder(trainer, out, resume)
    path, task = folder.path, trainer.task
    if trainer.epochs:
        log.info("Going on after epoch %d", len(trainer.epochs))

    def save(epoch: Epoch) -> None:
        folder.checkpoint.write()  # first, since all else can be made from it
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
        if folder.checkpoint.path.exists():
            interrupt.add_note(f"To go on, repeat the command with --out {path} --resume")
        raise
    finally:
        if not folder.checkpoint.path.exists():
            folder.give_up()
    if resume:  # The run may have been stopped between its checkpoint and its weights.
        write_model(path, trainer.model)

    name, split = ("test", task.splits.test) if task.splits.test else ("dev", task.splits.dev)
    p = outputs(trainer, split)
    texts = split.texts or [tuple(map(text_of, row.sentences)) for row in split.rows]
    table = sheets.predictions(texts, split.arity, task.target, p, split.targets)
    write_file(path / PREDICTIONS[name], table.encode("utf-8"))
    test = task.target.measure(p, split.targets) if name == "test" else None
    write_json(path / METRICS, metrics_of(trainer, test))
    draw_curves(trainer, path / CURVES)
    return Run(trainer, test, path)


def outputs(trainer: Trainer, split: Examples) -> Array:
    """Computed just as a loaded model would, but with the vectors that the task has at hand."""
    sources = Sources(trainer.model.blueprint)
    sources.converted = True
    sources.find_vectors = lambda words: trainer.task.vectors.known
    return Model(trainer.model, sources).outputs(split.rows)


def metrics_of(trainer: Trainer, test: Mapping[str, float] | None = None) -> dict[str, Any]:
    """The contents of ``metrics.json``."""
    return {
        "task": trainer.task.name,
        "model": trainer.recipe.model,
        "recipe": trainer.recipe.name,
        "seed": trainer.recipe.seed,
        "backend": trainer.backend.name,
        "best_epoch": trainer.best.epoch,
        "dev": defined(trainer.best.dev),
        "test": test and defined(test),
        "epochs": [{**asdict(epoch), "dev": defined(epoch.dev)} for epoch in trainer.epochs],
    }


def defined(metrics: Mapping[str, float]) -> dict[str, float | None]:
    """JSON has no NaN."""
    return {name: value if math.isfinite(value) else None for name, value in metrics.items()}
