"""The saved format: ``config.json`` and ``weights.safetensors``. See ``docs/run-folder.md``."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from rlstm.backend import Array, Backend
from rlstm.data.cache import digest
from rlstm.data.files import read_arrays, write_arrays, write_json
from rlstm.errors import InputError
from rlstm.training.blueprint import ARITY, Blueprint
from rlstm.training.ensemble import Ensemble
from rlstm.training.headwords import Headwords
from rlstm.training.predictor import Predictor
from rlstm.training.settings import Recipe
from rlstm.training.targets import Labels, Scores, Target
from rlstm.version import __version__

FORMAT = 3
CONFIG, WEIGHTS = "config.json", "weights.safetensors"
_NEXT_CONFIG, _HEADWORDS = "config.next.json", "headword_vectors"


def config_of(blueprint: Blueprint) -> dict[str, Any]:
    """The contents of ``config.json``. Its ``id`` ties it to the weights."""
    target = blueprint.target
    parts = {
        **{f.name: getattr(blueprint, f.name) for f in fields(blueprint)},
        "recipe": asdict(blueprint.recipe),
        "target": {f.name: getattr(target, f.name) for f in fields(target) if f.repr},
    }
    identity = digest({**parts, "recipe": {**parts["recipe"], "epochs": None}})[:16]
    return {"format": FORMAT, "rlstm": __version__, "id": identity, **parts}


def arrays_of(predictor: Predictor) -> dict[str, Array]:
    """The contents of ``weights.safetensors``."""
    target = predictor.blueprint.target
    return predictor.arrays() | (
        {_HEADWORDS: target.vectors} if isinstance(target, Headwords) else {}
    )


def write_model(folder: Path, predictor: Predictor) -> None:
    """Cut short at any point, this leaves the folder's old model or the new one."""
    config = config_of(predictor.blueprint)
    write_json(folder / _NEXT_CONFIG, config)
    write_arrays(folder / WEIGHTS, arrays_of(predictor), {"id": config["id"]})
    (folder / _NEXT_CONFIG).replace(folder / CONFIG)


def read_model(folder: Path, backend: Backend) -> Predictor:
    name = (
        _NEXT_CONFIG
        if not (folder / CONFIG).exists() and (folder / _NEXT_CONFIG).exists()
        else CONFIG
    )
    config = read_config(folder / name)
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{folder} has no {WEIGHTS}: its run has not finished an epoch")
    arrays, notes = read_arrays(folder / WEIGHTS)
    if notes.get("id") != config.get("id") and (folder / _NEXT_CONFIG).is_file():
        config = read_config(folder / _NEXT_CONFIG)
    if notes.get("id") != config.get("id"):
        raise InputError(f"{folder}: {CONFIG} and {WEIGHTS} belong to different models")
    try:
        return restore(config, arrays, backend)
    except (KeyError, TypeError, ValueError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"the model in {folder} is damaged: {problem}") from error


def read_config(path: Path) -> dict[str, Any]:
    """A configuration of any released format, brought up to the current one."""
    if not path.is_file():
        problem = f"it has no {CONFIG}" if path.parent.is_dir() else "there is no such folder"
        raise InputError(f"{path.parent} is not a saved model: {problem}")
    try:
        config = json.loads(path.read_text(encoding="utf-8-sig"))
        number, version = config["format"], config["rlstm"]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or not rlstm's ({error!r})") from error
    if number not in range(1, FORMAT + 1):
        raise InputError(
            f"{path} has format {number!r}, from rlstm {version}. This version reads formats up to "
            f"{FORMAT}: upgrade rlstm"
        )
    if number == 1:
        config |= {"head": "symmetric", "columns": [], "relation_counts": []}
    if number <= 2:
        config |= {"word_counts": [], "second_classes": 0}
        if isinstance(config.get("recipe"), dict):
            config["recipe"] = asdict(Recipe()) | config["recipe"]
    return config


def restore(config: Mapping[str, Any], arrays: Mapping[str, Array], backend: Backend) -> Predictor:
    blueprint = Blueprint(
        task=config["task"],
        recipe=Recipe(**config["recipe"]),
        head=config["head"],
        target=_target(arrays, **config["target"]),
        parser=dict(config["parser"]),
        vectors=dict(config["vectors"]),
        columns=tuple(config["columns"]),
        relations=tuple(config["relations"]),
        relation_counts=tuple(config["relation_counts"]),
        words=tuple(config["words"]),
        word_counts=tuple(config["word_counts"]),
        second_classes=config["second_classes"],
    )
    for source in blueprint.parser, blueprint.vectors:
        if source["kind"] in ("spacy", "file") and not {"name", "sha256"} <= source.keys():
            raise ValueError(f"{source} lacks its name or sha256")
    if blueprint.head not in ARITY:
        raise ValueError(f"unknown head {blueprint.head!r}")
    if blueprint.word_counts and len(blueprint.word_counts) != len(blueprint.words):
        raise ValueError("word_counts does not fit the words")
    members, n = blueprint.recipe.ensemble, blueprint.vectors["width"]
    copies = members if blueprint.recipe.word_lr else 1
    if arrays["word_vectors"].shape != (len(blueprint.words), copies * n):
        raise ValueError("word_vectors does not fit the words")
    tables = np.hsplit(arrays["word_vectors"].astype(np.float32, copy=False), copies)
    networks = [
        Predictor(blueprint, table, backend, np.random.default_rng(0))
        for table in tables * (members // copies)
    ]
    predictor = Ensemble(blueprint, networks) if members > 1 else networks[0]
    if extra := arrays.keys() - arrays_of(predictor).keys():
        raise ValueError(f"{min(extra)} has no place in it")
    for name, array in predictor.arrays().items():
        if arrays[name].shape != array.shape or not np.isfinite(arrays[name]).all():
            raise ValueError(f"{name} is not {array.shape} finite numbers")
        if name != "word_vectors":
            array[...] = backend.xp.asarray(arrays[name])
    return predictor


def _target(arrays: Mapping[str, Array], kind: str, **details: Any) -> Target:
    if kind == "scores":
        return Scores(**details)
    if kind == "labels":
        return Labels(**{key: tuple(names) for key, names in details.items()})
    names, vectors = tuple(details["names"]), arrays[_HEADWORDS]
    if vectors.shape[:-1] != (len(names),) or not np.isfinite(vectors).all():
        raise ValueError(f"{_HEADWORDS} does not fit the headwords")
    return Headwords(names, vectors)
