"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import Any

from rlstm.backend import BACKENDS
from rlstm.data import pipelines
from rlstm.data.readers.inputs import FORMATS, Layout


def path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text).expanduser()


def vectors(text: str) -> str | Path:
    return text if text == "random" else path(text)


def seeds(text: str) -> range:
    if not (text.isdecimal() and 1 <= int(text) <= 1_000):
        raise argparse.ArgumentTypeError(f"give how many seeds, from 1 to 1000, not {text!r}")
    return range(int(text))


def add_picture(add: Any, default: str) -> None:
    def picture(text: str) -> Path:
        if path(text).suffix.lower() not in (".png", ".svg"):
            raise argparse.ArgumentTypeError(f"name a .png or .svg file, not {text!r}")
        return path(text)

    meaning = f"the picture, .png or .svg (default: {default})"
    add("-o", "--out", type=picture, default=default, metavar="FILE", help=meaning)


def add_running(parser: Any) -> None:
    add = parser.add_argument
    add("--backend", choices=BACKENDS, default="numpy", help="cupy needs a GPU (default: numpy)")
    add("--quiet", action="store_true", help="show no progress")


def add_workers(parser: Any) -> None:
    add = parser.add_argument
    add("--jobs", type=int, metavar="N", help="processes that share runs, parsing and encoding")
    add("--scheduler", metavar="ADDRESS", help="a Dask cluster to share them, as tcp://HOST:8786")


def add_supplies(parser: Any) -> None:
    add = parser.add_argument
    add("--parser", metavar="NAME_OR_DIR", help=f"a spaCy pipeline (default: {pipelines.DEFAULT})")
    add(
        "--vectors",
        type=vectors,
        metavar="FILE",
        help="GloVe, word2vec or fastText text, plain or compressed, or random to learn them "
        "(default: the pipeline's)",
    )


def add_layout(parser: Any, columns: str) -> Any:
    group = parser.add_argument_group("layout of the files, where they leave doubt")
    add = group.add_argument
    add("--columns", nargs="+", metavar="C", help=f"{columns}, by name or by number from 1")
    add("--format", choices=FORMATS, help="table is TSV or CSV; lines is one sentence a line")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is one")
    add(
        "--dependencies",
        choices=["enhanced", "basic"],
        help="of CoNLL-U: DAGs from the DEPS column where it is filled, or always trees",
    )
    return group


def layout(args: argparse.Namespace, dependencies: str = "enhanced") -> Layout:
    enhanced = (args.dependencies or dependencies) == "enhanced"
    return Layout(args.columns or (), args.format, args.header, enhanced)
