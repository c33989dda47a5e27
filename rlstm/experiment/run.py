"""One training run, from a task and a recipe to a run folder."""

from dataclasses import dataclass
from pathlib import Path

from rlstm.backend import NUMPY, Backend
from rlstm.experiment.curves import draw_curves
from rlstm.experiment.folder import RunFolder
from rlstm.training.loop import Diverged, Epoch, Trainer
from rlstm.training.recipes import Recipe
from rlstm.training.tasks import Task


@dataclass(frozen=True)
class Run:
    trainer: Trainer
    """It holds the model, with the weights of the best dev epoch."""
    test: dict[str, float]
    folder: Path


def run(task: Task, recipe: Recipe, backend: Backend = NUMPY, out: Path | None = None) -> Run:
    """Train, saving each epoch that is the best on dev so far, then score the test split once."""
    trainer = Trainer(task, recipe, backend)
    folder = RunFolder(trainer, out)

    def checkpoint(epoch: Epoch) -> None:
        if epoch is trainer.best:
            folder.write_weights()
        folder.write_metrics()

    try:
        trainer.fit(checkpoint)
    except Diverged as error:
        if not trainer.epochs:
            raise
        kept = f"{folder.path} keeps the weights of epoch {trainer.best.epoch}"
        raise Diverged(f"{error}. {kept}") from error
    finally:
        if not trainer.epochs:
            folder.give_up()

    predictions = task.target.decode(trainer.probabilities(trainer.prepare(task.splits.test)))
    test = task.target.metrics(predictions, task.splits.test.targets)
    folder.write_predictions(predictions)
    folder.write_metrics(test)
    draw_curves(trainer, folder.path / "curves.png")
    return Run(trainer, test, folder.path)
