"""``rlstm sweep``."""

import argparse
from typing import Any

from rlstm.backend import get_backend
from rlstm.commands import options, tasks
from rlstm.data.files import write_file
from rlstm.study import sweep as study
from rlstm.study.runs import Runs


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "sweep",
        help="train over seeds and grids, and compare the settings",
        description="Train every combination of the settings with several seeds, and compare them."
        "\nRepeat the command to go on after a stop, or with more seeds or values.\n\n"
        + tasks.TASKS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=sweep)
    add = parser.add_argument
    add("--out", type=options.path, metavar="DIR", help="holds the runs (default: under runs/)")
    add("--seeds", type=options.seeds, default="5", metavar="N", help="how many (default: 5)")
    tasks.add_task(parser)
    group = parser.add_argument_group("settings, each with one value or several")
    tasks.add_settings(group, nargs="+", action="extend")


def sweep(args: argparse.Namespace) -> str:
    tasks.check_inputs(args)
    values = {name: getattr(args, name) for name in tasks.SETTINGS if getattr(args, name)}
    recipes = study.grid(args.task, tasks.recipe_name(args, {}), args.vectors == "random", values)
    backend = get_backend(args.backend)
    runs = Runs(tasks.task_of(args, seed=0), args.out, backend)  # one dev set for all runs
    report = study.sweep(runs, recipes, args.seeds)
    write_file(runs.folder / "summary.md", f"{report}\n".encode())
    return report
