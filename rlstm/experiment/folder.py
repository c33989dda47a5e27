"""The run folder and its files. ``docs/run-folder.md`` describes the format."""

import csv
import io
import json
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from rlstm import __version__
from rlstm.data.files import write_file
from rlstm.errors import InputError
from rlstm.training.loop import Trainer

FORMAT = 1


def check_unused(out: Path) -> None:
    """Refuse a place that a run could not go to, or where it would mix with earlier files."""
    if out.is_dir() and not any(out.iterdir()):
        return
    if out.exists():
        raise InputError(
            f"--out {out} already exists, and a run never overwrites: name a new folder"
        )
    parent = next(parent for parent in out.absolute().parents if parent.exists())
    if not parent.is_dir():
        raise InputError(f"--out {out}: {parent} is not a folder")


class RunFolder:
    """A folder that belongs to this run alone: ``out``, or a new one under ``runs``."""

    def __init__(self, trainer: Trainer, out: Path | None = None) -> None:
        self._trainer = trainer
        self._was_there = out is not None and out.exists()
        if out:
            check_unused(out)
            out.mkdir(parents=True, exist_ok=True)
        self.path = out or _new_folder(f"{trainer.task.name}-{trainer.recipe.model}")
        (self.path / "config.json").touch(exist_ok=False)  # Of two runs at once, one stops here.
        self._write_config()

    def give_up(self) -> None:
        """Undo the start of a run that saved nothing, so that it can be tried again here."""
        (self.path / "config.json").unlink()
        if not self._was_there and not any(self.path.iterdir()):
            self.path.rmdir()

    def _write_config(self) -> None:
        trainer, task = self._trainer, self._trainer.task
        config = {
            "format": FORMAT,
            "rlstm": __version__,
            "task": task.name,
            "recipe": asdict(trainer.recipe),
            "target": asdict(task.target),
            "parser": dict(task.parser),
            "vectors": {**task.vectors.identity, "width": task.vectors.width},
            "relations": trainer.model.encoder.relations.names,
            "words": trainer.train.forest.words,
        }
        self._write_json("config.json", config)

    def write_weights(self) -> None:
        trainer, model = self._trainer, self._trainer.model
        arrays = {"word_vectors": trainer.train.table}
        for part, layer in ("encoder", model.encoder), ("head", model.head):
            arrays |= {f"{part}.{symbol}": array for symbol, array in layer.weights().items()}
        # safetensors writes an array's memory as it lies.
        arrays = {
            name: np.ascontiguousarray(trainer.backend.to_host(a)) for name, a in arrays.items()
        }
        write_file(self.path / "weights.safetensors", safetensors.numpy.save(arrays))

    def write_metrics(self, test: Mapping[str, float] | None = None) -> None:
        """The epochs so far. ``test`` is null until the run has finished."""
        trainer, recipe = self._trainer, self._trainer.recipe
        metrics = {
            "task": trainer.task.name,
            "model": recipe.model,
            "recipe": recipe.name,
            "seed": recipe.seed,
            "backend": trainer.backend.name,
            "best_epoch": trainer.best.epoch,
            "dev": _defined(trainer.best.dev),
            "test": test and _defined(test),
            "epochs": [{**asdict(epoch), "dev": _defined(epoch.dev)} for epoch in trainer.epochs],
        }
        self._write_json("metrics.json", metrics)

    def write_predictions(self, predictions: Sequence[Any]) -> None:
        test, text = self._trainer.task.splits.test, io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(["sentence_a", "sentence_b", "target", "prediction"])
        for a, b, *values in zip(test.a, test.b, test.targets, predictions, strict=True):
            writer.writerow(map(_cell, [a.text, b.text, *values]))
        write_file(self.path / "predictions.tsv", text.getvalue().encode("utf-8"))

    def _write_json(self, name: str, content: Mapping[str, Any]) -> None:
        text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
        write_file(self.path / name, (text + "\n").encode("utf-8"))


def _new_folder(name: str) -> Path:
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    Path("runs").mkdir(exist_ok=True)
    path, attempt = Path("runs", stem), 1
    while True:
        try:
            path.mkdir()
            return path
        except FileExistsError:
            attempt += 1
            path = path.with_name(f"{stem}-{attempt}")


def _defined(metrics: Mapping[str, float]) -> dict[str, float | None]:
    return {name: None if math.isnan(value) else value for name, value in metrics.items()}


def _cell(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:.7g}"
    # An apostrophe stops a spreadsheet from running the text as a formula.
    return f"'{value}" if value.startswith(("=", "+", "-", "@")) else value
