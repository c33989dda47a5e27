"""A folder of runs on one task. Each is trained once, when it is first asked for."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from rlstm.backend import NUMPY, Backend
from rlstm.data.cache import digest
from rlstm.data.files import write_file
from rlstm.errors import InputError
from rlstm.experiment.folder import CHECKPOINT, CURVES, METRICS
from rlstm.experiment.several import train_each
from rlstm.model.saved import CONFIG, read_config
from rlstm.training.loop import Diverged
from rlstm.training.recipes import RECIPES, recipe_for
from rlstm.training.settings import Recipe
from rlstm.training.task import Task

_DATA, _DIVERGED = "data.sha256", "diverged.txt"


class Result(NamedTuple):
    folder: Path
    metrics: dict[str, Any]
    """The run's ``metrics.json``."""


class Runs:
    """Without a ``folder``, it is the one under ``runs`` that belongs to the task's data."""

    def __init__(self, task: Task, folder: Path | None = None, backend: Backend = NUMPY) -> None:
        self.task, self._backend = task, backend
        splits = [split.fingerprint for split in task.splits]
        data = digest([task.name, splits, task.vectors.identity, sorted(task.phrases.items())])
        self.folder = folder or Path("runs", f"sweep-{task.name}-{data[:8]}")
        if (self.folder / _DATA).is_file():
            if (self.folder / _DATA).read_text(encoding="utf-8").strip() != data:
                raise InputError(
                    f"{self.folder} holds runs on other data, parses or vectors: name a new --out"
                )
        elif self.folder.exists() and any(p.suffix != ".part" for p in self.folder.iterdir()):
            raise InputError(f"{self.folder} holds other files than a sweep's: name a new --out")
        else:
            write_file(self.folder / _DATA, f"{data}\n".encode())

    def over_seeds(self, recipe: Recipe, seeds: range) -> list[Result]:
        """Raises ``Diverged`` if any of them does."""
        self.train([recipe], seeds)
        return [self._result(*self._run(recipe, seed)) for seed in seeds]

    def train(self, recipes: Iterable[Recipe], seeds: range) -> None:
        """Those runs that are still missing."""
        wanted = dict(self._run(recipe, seed) for recipe in recipes for seed in seeds)
        missing = {
            folder: recipe
            for folder, recipe in wanted.items()
            if not ((folder / CURVES).is_file() or (folder / _DIVERGED).is_file())
        }
        try:
            for folder, failure in train_each(self.task, missing, self._backend):
                if failure:
                    write_file(folder / _DIVERGED, str(failure).encode("utf-8"))
                for checkpoint in list(folder.rglob(CHECKPOINT)):
                    checkpoint.unlink()
        except KeyboardInterrupt as interrupt:
            interrupt.__notes__ = ["To go on, repeat the command"]
            raise

    def _run(self, recipe: Recipe, seed: int) -> tuple[Path, Recipe]:
        """Its folder is named after the settings that differ from the recipe's own."""
        task, size = self.task.name, len(self.task.splits.train)
        recipe = replace(recipe, seed=seed).sized(size)
        usual = recipe_for(task, recipe.name, False, {}, {"model": recipe.model, "seed": seed})
        known = asdict(usual.sized(size)) | {"name": RECIPES[task].name}
        changed = [f"{key}={value}" for key, value in asdict(recipe).items() if value != known[key]]
        name = ",".join([recipe.model, *changed]).replace("name=", "")
        return self.folder / name / f"seed-{seed}", recipe

    def _result(self, folder: Path, recipe: Recipe) -> Result:
        if (folder / _DIVERGED).is_file():
            raise Diverged((folder / _DIVERGED).read_text(encoding="utf-8"))
        if Recipe(**read_config(folder / CONFIG)["recipe"]) != recipe:
            raise InputError(f"{folder} was trained with other settings: name a new --out")
        return Result(folder, json.loads((folder / METRICS).read_text(encoding="utf-8")))


def scores(results: list[Result], metric: str, split: str = "test") -> list[float]:
    """One for each seed. An undefined correlation is NaN."""
    values = (result.metrics[split][metric] for result in results)
    return [float("nan") if value is None else value for value in values]
