"""A folder of runs on one task. Each is trained once, when it is first asked for."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from rlstm.backend import NUMPY, Backend
from rlstm.data.cache import digest
from rlstm.data.files import write_file
from rlstm.errors import InputError
from rlstm.experiment.folder import CHECKPOINT, CURVES, METRICS
from rlstm.experiment.run import run
from rlstm.model.saved import CONFIG, read_config
from rlstm.progress import log
from rlstm.training.loop import Diverged
from rlstm.training.recipes import RECIPES, Recipe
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
        try:
            return [self._result(replace(recipe, seed=seed)) for seed in seeds]
        except KeyboardInterrupt as interrupt:
            interrupt.__notes__ = ["To go on, repeat the command"]
            raise

    def _result(self, recipe: Recipe) -> Result:
        size = len(self.task.splits.train)
        recipe, usual = recipe.sized(size), asdict(RECIPES[self.task.name].sized(size))
        usual |= {"model": recipe.model, "seed": recipe.seed}
        changed = [f"{key}={value}" for key, value in asdict(recipe).items() if value != usual[key]]
        folder = self.folder / ",".join([recipe.model, *changed]) / f"seed-{recipe.seed}"
        if (folder / _DIVERGED).is_file():
            raise Diverged((folder / _DIVERGED).read_text(encoding="utf-8"))
        if not (folder / CURVES).is_file():  # A run writes this last.
            log.info("Training %s", folder)
            try:
                run(self.task, recipe, self._backend, folder, resume=True)
            except Diverged as error:
                write_file(folder / _DIVERGED, str(error).encode("utf-8"))
                raise
        elif Recipe(**read_config(folder / CONFIG)["recipe"]) != recipe:
            raise InputError(f"{folder} was trained with other settings: name a new --out")
        (folder / CHECKPOINT).unlink(missing_ok=True)
        return Result(folder, json.loads((folder / METRICS).read_text(encoding="utf-8")))


def scores(results: list[Result], metric: str, split: str = "test") -> list[float]:
    """One for each seed. An undefined correlation is NaN."""
    values = (result.metrics[split][metric] for result in results)
    return [float("nan") if value is None else value for value in values]
