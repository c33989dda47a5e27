"""The benchmarks' tasks and runs, which the tables of a reproduction share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rlstm.backend import NUMPY, Backend
from rlstm.data.examples import Splits
from rlstm.drawing.picture import Picture
from rlstm.errors import InputError
from rlstm.model.model import Model, load
from rlstm.study.runs import Result, Runs
from rlstm.training.dictionary import wordnet_task
from rlstm.training.recipes import recipe_for
from rlstm.training.task import Task
from rlstm.training.tasks import sick_task, sst_task

_QUICK_ROWS, _QUICK = 400, {"dim": 20, "epochs": 3}
_TASKS: dict[str, tuple[str, Callable[..., Task], dict[str, Any]]] = {
    "sick": ("sick", sick_task, {}),
    "sst-2": ("sst", sst_task, {"classes": 2}),
    "sst-5": ("sst", sst_task, {"classes": 5}),
    "dict": ("wordnet", wordnet_task, {}),
}


@dataclass
class Bench:
    """``quick`` shrinks the data and the models, to show in a few minutes that all of it runs."""

    folder: Path
    seeds: int | None = None
    """In place of each table's own number."""
    quick: bool = False
    data: Path | None = None
    parser: str | None = None
    vectors: str | Path | None = None
    backend: Backend = NUMPY
    _runs: dict[str, Runs] = field(default_factory=dict)

    def data_of(self, name: str) -> Path | None:
        if self.data and not (self.data / name).is_dir():
            raise InputError(f"--data {self.data} has no folder {name}")
        return self.data and self.data / name

    def runs(self, name: str) -> Runs:
        if name not in self._runs:
            folder, make, options = _TASKS[name]
            if self.quick and name == "dict":  # before parsing, which takes minutes
                options = {"every": 50}
            task = make(self.data_of(folder), self.parser, self.vectors, **options)
            if self.quick:
                few = (
                    replace(s, rows=s.rows[::step], texts=s.texts[::step])
                    for s in task.splits
                    for step in [len(s) // _QUICK_ROWS + 1]
                )
                task = replace(task, splits=Splits(*few))
            self._runs[name] = Runs(task, self.folder / name, self.backend)
        return self._runs[name]

    def results(self, name: str, seeds: int, settings: Mapping[str, Any]) -> list[Result]:
        """The runs of the ``paper`` recipe with these settings."""
        runs, settings = self.runs(name), {**settings, **(_QUICK if self.quick else {})}
        recipe = recipe_for(runs.task.name, "paper", self.vectors == "random", {}, settings)
        return runs.over_seeds(recipe, range(self.seeds or (2 if self.quick else seeds)))

    def models(self, name: str, seeds: int, settings: Mapping[str, Any]) -> list[Model]:
        given: dict[str, Any] = {"parser": self.parser, "vectors": self.vectors}
        results = self.results(name, seeds, settings)
        return [load(result.folder, backend=self.backend.name, **given) for result in results]

    def show(self, picture: Picture, name: str) -> str:
        """Save a picture beside the report, and return the Markdown that shows it."""
        picture.save(self.folder / f"{name}.png")
        return f"![{picture.description}]({name}.png)"


def options(settings: Mapping[str, Any]) -> str:
    """As ``train`` takes them."""
    return "`" + " ".join(f"--{k.replace('_', '-')} {v}" for k, v in settings.items()) + "`"
