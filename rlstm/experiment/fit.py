"""``rlstm.fit``: training from Python."""

from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rlstm.backend import Backend, get_backend
from rlstm.data.examples import Examples
from rlstm.data.sentences import examples_of
from rlstm.errors import InputError
from rlstm.experiment import several
from rlstm.experiment.folder import settings_to_resume
from rlstm.experiment.run import defined, metrics_of, outputs
from rlstm.model.model import Model
from rlstm.model.sources import Sources
from rlstm.parallel import workers
from rlstm.training.loop import Trainer
from rlstm.training.predictor import Predictor
from rlstm.training.recipes import recipe_for
from rlstm.training.settings import Recipe
from rlstm.training.task import Task
from rlstm.training.tasks import OWN_TASKS, own_task


def fit(
    inputs: Iterable[Any],
    targets: Iterable[Any],
    task: str | None = None,
    *,
    dev: tuple[Iterable[Any], Iterable[Any]] | None = None,
    test: tuple[Iterable[Any], Iterable[Any]] | None = None,
    recipe: str | None = None,
    parser: str | Path | None = None,
    vectors: str | Path | None = None,
    backend: str = "numpy",
    out: str | Path | None = None,
    resume: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Model:
    """Train a model on sentences or pairs, and return it as it was at its best dev epoch.

    Args:
        task: ``"pairs"`` or ``"regress"`` for a score of two sentences or one, or ``"classify"``.
            It may be left out unless the targets are whole numbers. ``"dict"`` takes definitions
            and their words.
        dev, test: each ``(inputs, targets)``. Without ``dev``, a tenth of the inputs is held out.
        out: a run folder to write. Without it, nothing is saved.
        settings: ``model``, ``seed``, ``epochs``, ``batch_size``, ``lr``, ``dim`` and the like.

    The other options are those of ``rlstm train``.
    """
    if task is not None and task not in OWN_TASKS:
        raise InputError(f"task must be one of {', '.join(OWN_TASKS)}, not {task!r}")
    train = examples_of(inputs, targets, OWN_TASKS[task][0] if task else None)
    task = task or _task_of(train)
    folder = Path(out).expanduser() if out else None
    resumed = settings_to_resume(task, folder, resume)
    name = recipe or resumed.get("name", "best")
    chosen = recipe_for(task, name, vectors == "random", resumed, settings)
    device = get_backend(backend)
    parser = str(parser) if parser else None
    vectors = (
        vectors if vectors in (None, "random") else Path(vectors or "").expanduser().absolute()
    )
    held = _split("dev", dev, train.arity), _split("test", test, train.arity)
    with workers(jobs, scheduler):
        job = own_task(task, train, *held, chosen.seed, parser, vectors)
        predictor, metrics = _train(job, chosen, device, folder, resume)
    model = Model(predictor, Sources(predictor.blueprint, parser, vectors))
    model.metrics = metrics
    return model


def _train(
    task: Task, recipe: Recipe, backend: Backend, folder: Path | None, resume: bool
) -> tuple[Predictor, dict[str, Any]]:
    if folder or recipe.ensemble > 1:
        with TemporaryDirectory() as scratch:
            run = several.train(task, recipe, backend, folder or Path(scratch), resume)
        return run.model, run.metrics
    trainer = Trainer(task, recipe, backend)
    trainer.fit()
    metrics = metrics_of(trainer)
    if test := trainer.task.splits.test:
        p = outputs(trainer.task, trainer.model, test)
        metrics["test"] = defined(task.target.measure(p, test.targets))
    return trainer.model, metrics


def _task_of(train: Examples) -> str:
    targets = train.targets
    if not all(isinstance(y, Real) and not isinstance(y, bool) for y in targets):
        return "classify"
    scored = "pairs" if train.arity == 2 else "regress"
    if all(y % 1 == 0 for y in targets):
        raise InputError(
            f"whole numbers may be scores or labels: give task='{scored}' or task='classify'"
        )
    return scored


def _split(name: str, split: Any, arity: int) -> Examples | None:
    if split is None:
        return None
    if not isinstance(split, tuple | list) or len(split) != 2:
        raise InputError(f"{name} must be a tuple (inputs, targets)")
    return examples_of(split[0], split[1], arity, f"{name} input")
