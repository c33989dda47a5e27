"""The run folder: claiming one, and taking one up again. ``docs/run-folder.md`` lists its files."""

import json
import time
from pathlib import Path
from typing import Any

from rlstm.data.files import write_json
from rlstm.errors import InputError
from rlstm.model.saved import CONFIG, WEIGHTS, config_of, read_config
from rlstm.training.blueprint import Blueprint
from rlstm.training.settings import SETTINGS

CHECKPOINT, METRICS, CURVES = "checkpoint.safetensors", "metrics.json", "curves.png"
MEMBER = "member-{}"
PREDICTIONS = {"test": "predictions.tsv", "dev": "dev-predictions.tsv"}


def settings_to_resume(task: str, out: Path | None, resume: bool) -> dict[str, Any]:
    """The settings of the run that goes on in ``out``, or none if a new one may start there."""
    if resume and not out:
        raise InputError("--resume needs --out, the folder of the run")
    if out and resume and _is_begun(out):
        if not _can_go_on(out) and (out / WEIGHTS).exists():
            raise InputError(f"--resume: {out} holds a model, but no {CHECKPOINT} to go on from")
        old = read_config(out / CONFIG)
        if old["task"] != task:
            raise InputError(f"--resume: this is a run of {old['task']}, not {task}")
        return {name: value for name, value in old["recipe"].items() if name in ("name", *SETTINGS)}
    if out and not (resume and (out / CONFIG).exists()):
        _check_unused(out)
    return {}


def _can_go_on(out: Path) -> bool:
    return (out / CHECKPOINT).is_file() or (out / MEMBER.format(1)).is_dir()


def _is_begun(out: Path) -> bool:
    return (out / CONFIG).is_file() and (out / CONFIG).stat().st_size > 0


def _check_unused(out: Path) -> None:
    """Refuse a place that a run could not go to, or where it would mix with earlier files."""
    if out.is_dir() and not any(out.iterdir()):
        return
    if out.exists():
        go_on = ", or go on with --resume" if _can_go_on(out) else ""
        raise InputError(
            f"--out {out} already exists, and a run never overwrites: name a new folder{go_on}"
        )
    parent = next(parent for parent in out.absolute().parents if parent.exists())
    if not parent.is_dir():
        raise InputError(f"--out {out}: {parent} is not a folder")


class RunFolder:
    """A folder that belongs to this run alone: ``out``, or a new one under ``runs``.

    With ``resume``, it may hold an earlier part of the same run.
    """

    def __init__(self, blueprint: Blueprint, out: Path | None = None, resume: bool = False) -> None:
        self._was_there, self._config = out is not None and out.exists(), config_of(blueprint)
        begun = bool(settings_to_resume(blueprint.task, out, resume))
        self.path = out or _new_folder(f"{blueprint.task}-{blueprint.recipe.model}")
        if begun:
            _check_same(read_config(self.path / CONFIG), self._config)
            for partial in self.path.glob("*.*.????????.part"):  # left by a kill
                partial.unlink()
        else:
            self.path.mkdir(parents=True, exist_ok=True)
            (self.path / CONFIG).touch(exist_ok=resume)  # Of two runs at once, one stops here.

    def describe(self) -> None:
        """Write the configuration, once nothing stands in the run's way."""
        write_json(self.path / CONFIG, self._config)

    def give_up(self) -> None:
        """Undo the start of a run that saved nothing, so that it can be tried again here."""
        (self.path / CONFIG).unlink()
        if not self._was_there and not any(self.path.iterdir()):
            self.path.rmdir()


def _check_same(old: dict[str, Any], new: dict[str, Any]) -> None:
    new = json.loads(json.dumps(new))
    for name, value in old["recipe"].items():
        if name != "epochs" and new["recipe"].get(name) != value:
            raise InputError(f"--resume: this run has --{name.replace('_', '-')} {value}")
    for name in "parser", "vectors":
        if old[name].get("sha256") != new[name].get("sha256"):
            raise InputError(f"--resume: this run has another --{name}: {old[name].get('name')}")
    if any(old[name] != new[name] for name in ("head", "target", "relations", "words")):
        raise InputError("--resume: the training examples are not those of this run")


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
