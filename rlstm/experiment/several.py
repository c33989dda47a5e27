"""Several runs on one task, here or on workers; and an ensemble, which is made of such runs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from rlstm import parallel
from rlstm.backend import Backend, get_backend
from rlstm.data.files import write_file
from rlstm.experiment.folder import CURVES, MEMBER, METRICS, RunFolder
from rlstm.experiment.run import Run, defined, finish, outputs, run
from rlstm.model.saved import read_model, write_model
from rlstm.progress import log
from rlstm.training.ensemble import Ensemble
from rlstm.training.loop import Diverged
from rlstm.training.settings import Recipe
from rlstm.training.task import Task

type Files = dict[str, bytes]


def train(
    task: Task, recipe: Recipe, backend: Backend, out: Path | None = None, resume: bool = False
) -> Run:
    """One network or an ensemble, as the recipe says."""
    if recipe.ensemble == 1:
        return run(task, recipe, backend, out, resume)
    seen, recipe = task.for_recipe(recipe), recipe.sized(len(task.splits.train))
    folder = RunFolder(blueprint := seen.blueprint(recipe), out, resume)
    folder.describe()
    members = {
        folder.path / MEMBER.format(j + 1): replace(recipe, ensemble=1, seed=seed)
        for j in range(recipe.ensemble)
        for seed in [recipe.seed * recipe.ensemble + j]  # No two seeds share a member.
    }
    try:
        for _, failure in train_each(task, members, backend):
            if failure:
                raise failure
    except KeyboardInterrupt as interrupt:
        interrupt.__notes__ = [f"To go on, repeat the command with --out {folder.path} --resume"]
        raise
    model = Ensemble(blueprint, [read_model(path, backend) for path in members])
    write_model(folder.path, model)
    each = [json.loads((path / METRICS).read_text(encoding="utf-8")) for path in members]
    dev = task.target.measure(outputs(seen, model, seen.splits.dev), seen.splits.dev.targets)
    metrics = each[0] | {"seed": recipe.seed, "dev": defined(dev), "test": None} | _together(each)
    return finish(Run(seen, model, metrics, folder.path))


def _together(members: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """An ensemble's epochs are the means of its members'."""

    def mean(rows: Sequence[Mapping[str, Any]], names: Any) -> dict[str, float | None]:
        return defined(
            {name: float(np.array([r[name] for r in rows], float).mean()) for name in names}
        )

    epochs = [
        {**own[0], **mean(own, ["loss", "train_seconds"])}
        | {"dev": mean([epoch["dev"] for epoch in own], own[0]["dev"])}
        for own in zip(*(member["epochs"] for member in members), strict=True)
    ]
    return {"best_epoch": max(member["best_epoch"] for member in members), "epochs": epochs}


def train_each(
    task: Task, runs: Mapping[Path, Recipe], backend: Backend
) -> Iterator[tuple[Path, Diverged | None]]:
    """Train each folder's run to its end, from where it stands. Gives each one as it is done."""
    if not parallel.has_workers() or len(runs) <= 1:
        for folder, recipe in runs.items():
            log.info("Training %s", folder)
            yield folder, _attempt(task, recipe, backend, folder)
        return
    log.info("Training %d runs on the workers", len(runs))
    pieces = ((recipe, backend.name, _files_in(folder)) for folder, recipe in runs.items())
    for (files, failure), folder in zip(parallel.map(_elsewhere, task, pieces), runs, strict=True):
        _put(files, folder)
        log.info("Trained %s", folder)
        yield folder, failure


def _attempt(task: Task, recipe: Recipe, backend: Backend, folder: Path) -> Diverged | None:
    try:
        train(task, recipe, backend, folder, resume=True)
    except Diverged as failure:
        return failure
    return None


def _elsewhere(task: Task, piece: tuple[Recipe, str, Files]) -> tuple[Files, Diverged | None]:
    """A worker gets the run's files so far, and returns them as they are at the end."""
    recipe, backend, files = piece
    with TemporaryDirectory() as scratch:
        _put(files, folder := Path(scratch))
        failure = _attempt(task, recipe, get_backend(backend), folder)
        return _files_in(folder), failure


def _files_in(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".part")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _put(files: Files, folder: Path) -> None:
    # In the order in which a run writes them, so that it can go on from any part of them.
    for name in sorted(
        files, key=lambda name: (name == CURVES, not name.endswith("config.json"), name)
    ):
        write_file(folder / name, files[name])
