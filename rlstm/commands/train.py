"""``rlstm train``."""

import argparse
from typing import Any

from rlstm.backend import get_backend
from rlstm.commands import options, tasks
from rlstm.commands.report import report
from rlstm.experiment.folder import settings_to_resume
from rlstm.experiment.several import train as run
from rlstm.training.recipes import recipe_for


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "train",
        help="train a model, and write a run folder",
        description="Train a model, keep its best dev epoch, and score the test split once.\n\n"
        + tasks.TASKS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=train)
    add, path = parser.add_argument, options.path
    add("--out", type=path, metavar="DIR", help="the run folder (default: a new one under runs/)")
    add("--resume", action="store_true", help="go on from the last whole epoch of the run in --out")
    tasks.add_task(parser)
    group = parser.add_argument_group("model and training (default: the recipe's)")
    meaning = "decides the first weights, the order of the batches and a held-out dev set"
    group.add_argument("--seed", type=int, metavar="N", help=meaning)
    tasks.add_settings(group)


def train(args: argparse.Namespace) -> str:
    # Whatever can be refused at once is refused before anything is downloaded or parsed.
    tasks.check_inputs(args)
    settings = {name: getattr(args, name) for name in ("seed", *tasks.SETTINGS)}
    resumed = settings_to_resume(args.task, args.out, args.resume)
    recipe = recipe_for(
        args.task, tasks.recipe_name(args, resumed), args.vectors == "random", resumed, settings
    )
    backend = get_backend(args.backend)
    return report(run(tasks.task_of(args, recipe.seed), recipe, backend, args.out, args.resume))
