"""``rlstm train``: its options."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from rlstm.backend import BACKENDS, get_backend
from rlstm.commands.report import report
from rlstm.data import pipelines
from rlstm.errors import InputError
from rlstm.experiment.folder import check_unused
from rlstm.experiment.run import run
from rlstm.network.activations import ACTIVATIONS
from rlstm.training.recipes import MODELS, RECIPES
from rlstm.training.tasks import roles_task, sick_task

_OVERRIDES = {
    "seed": (int, "decides the first weights and the order of the batches"),
    "epochs": (int, "passes over the training set"),
    "batch_size": (int, "pairs in a step"),
    "lr": (float, "learning rate"),
    "dim": (int, "memory size"),
}


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "train",
        help="train a model, and write a run folder",
        description="Train a model, keep its best dev epoch, and score the test split once.",
        allow_abbrev=False,
    )
    parser.set_defaults(command=train)
    add = parser.add_argument
    add(
        "task",
        nargs="?",
        default="roles",
        type=str.lower,
        choices=RECIPES,
        help="roles (default): who did what to whom, built in; sick: relatedness, downloaded",
    )
    add("--out", type=_path, metavar="DIR", help="the run folder (default: a new one under runs/)")
    add("--backend", choices=BACKENDS, default="numpy", help="cupy needs a GPU (default: numpy)")
    add("--quiet", action="store_true", help="show no progress")

    add = parser.add_argument_group("inputs of sick").add_argument
    add(
        "--data",
        type=_path,
        metavar="DIR",
        help="read the three SemEval files, SICK.txt or the parsed layout from here",
    )
    add("--parser", metavar="NAME_OR_DIR", help=f"a spaCy pipeline (default: {pipelines.DEFAULT})")
    add(
        "--vectors",
        type=_path,
        metavar="FILE",
        help="GloVe, word2vec or fastText text, plain or compressed (default: the pipeline's)",
    )

    add = parser.add_argument_group("model and training").add_argument
    add("--model", choices=MODELS, help="untyped has no relation gate (default: typed)")
    add("--recipe", metavar="NAME", help="the settings to start from: paper, for sick")
    add("--g", choices=ACTIVATIONS, help="the relation gate's activation (default: sigmoid)")
    for name, (kind, meaning) in _OVERRIDES.items():
        defaults = ", ".join(f"{task}: {getattr(recipe, name)}" for task, recipe in RECIPES.items())
        add(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=f"{meaning} ({defaults})")


def train(args: argparse.Namespace) -> str:
    # Whatever can be refused at once is refused before anything is downloaded or parsed.
    recipe = RECIPES[args.task]
    if args.recipe not in (None, recipe.name):
        raise InputError(f"--recipe {args.recipe}: the recipe of {args.task} is {recipe.name}")
    given = {name: getattr(args, name) for name in ("model", "g", *_OVERRIDES)}
    recipe = replace(recipe, **{name: value for name, value in given.items() if value is not None})
    inputs = {name: value for name in ("data", "parser", "vectors") if (value := vars(args)[name])}
    if args.task == "roles" and inputs:
        raise InputError(f"--{next(iter(inputs))} is for `train sick`: roles makes its own data")
    if args.g and recipe.model == "untyped":
        raise InputError("--g is for the relation gate, which --model untyped does not have")
    if args.out:
        check_unused(args.out)
    backend = get_backend(args.backend)

    task = roles_task() if args.task == "roles" else sick_task(**inputs)
    return report(run(task, recipe, backend, args.out))


def _path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text).expanduser()
