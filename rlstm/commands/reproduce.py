"""``rlstm reproduce``."""

import argparse
from pathlib import Path
from typing import Any

from rlstm.backend import get_backend
from rlstm.commands import options
from rlstm.errors import InputError
from rlstm.progress import log
from rlstm.study import reproduce as study
from rlstm.study.bench import Bench


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "reproduce",
        help="make the papers' tables and figures",
        description="Train all that the papers' tables and figures need, and write them as "
        "Markdown.\nAll of it takes hours. Repeat the command to go on after a stop.\n\nnames:\n"
        + "\n".join(
            f"  {name:13}{study.title(name).partition(': ')[2]}" for name in study.SECTIONS
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=reproduce)
    add, path = parser.add_argument, options.path
    add("names", nargs="*", type=str.lower, metavar="NAME", help="default: all")
    add("--quick", action="store_true", help="tiny models on a sample, to see that it runs")
    add("--seeds", type=options.seeds, metavar="N", help="for every row (default: 3 to 10)")
    add("--out", type=path, metavar="DIR", help="default: runs/reproduce or runs/reproduce-quick")
    add("--data", type=path, metavar="DIR", help="holds a folder for each benchmark, as sick/")
    options.add_supplies(parser)
    options.add_running(parser)
    options.add_workers(parser)


def reproduce(args: argparse.Namespace) -> str:
    if unknown := [name for name in args.names if name not in study.SECTIONS]:
        raise InputError(f"there is no {unknown[0]!r}: choose from {', '.join(study.SECTIONS)}")
    folder = args.out or Path("runs", "reproduce-quick" if args.quick else "reproduce")
    seeds, backend = args.seeds and len(args.seeds), get_backend(args.backend)
    bench = Bench(folder, seeds, args.quick, args.data, args.parser, args.vectors, backend)
    report = study.reproduce(bench, args.names)
    log.info("The report, its pictures and the runs are in %s", folder)
    return report
