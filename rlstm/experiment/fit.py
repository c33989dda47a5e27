"""``rlstm.fit``: training from Python."""

from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import Any

from rlstm.backend import get_backend
from rlstm.data.examples import Examples
from rlstm.data.sentences import examples_of
from rlstm.errors import InputError
from rlstm.experiment.folder import settings_to_resume
from rlstm.experiment.run import metrics_of, outputs, run
from rlstm.model.model import Model
from rlstm.model.sources import Sources
from rlstm.training.loop import Trainer
from rlstm.training.recipes import recipe_for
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
    chosen = recipe_for(
        task, recipe, vectors == "random", settings_to_resume(folder, resume), settings
    )
    device = get_backend(backend)
    parser = str(parser) if parser else None
    vectors = (
        vectors if vectors in (None, "random") else Path(vectors or "").expanduser().absolute()
    )
    held = _split("dev", dev, train.arity), _split("test", test, train.arity)
    job = own_task(task, train, *held, chosen.seed, parser, vectors)

    if folder:
        finished = run(job, chosen, device, folder, resume)
        trainer, scores = finished.trainer, finished.test
    else:
        trainer, scores = Trainer(job, chosen, device), None
        trainer.fit()
        if job.splits.test:
            p = outputs(trainer, trainer.task.splits.test)
            scores = job.target.measure(p, job.splits.test.targets)
    model = Model(trainer.model, Sources(trainer.model.blueprint, parser, vectors))
    model.metrics = metrics_of(trainer, scores)
    return model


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
