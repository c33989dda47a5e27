"""``rlstm relations``."""

import argparse
from typing import Any

from rlstm.backend import get_backend
from rlstm.commands import options
from rlstm.model.saved import read_model
from rlstm.study.relations import RelationVectors


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "relations",
        help="rank and plot the learned relation vectors, and test analogies",
        description="Rank the relation vectors of a typed model by magnitude, and test analogies. "
        "With several seeds of one model, also see what is more than chance.",
    )
    parser.set_defaults(command=relations)
    add = parser.add_argument
    meaning = "a run or model folder, or a sweep's folder of seeds"
    add("models", nargs="+", type=options.path, metavar="MODEL", help=meaning)
    add(
        "--analogy",
        nargs=4,
        type=str.lower,
        action="append",
        metavar=("A", "B", "C", "D"),
        help="is A to B as C is to D? (default: the paper's, of active and passive)",
    )
    options.add_picture(add, "relations.png")
    options.add_running(parser)


def relations(args: argparse.Namespace) -> str:
    folders = [f for given in args.models for f in sorted(given.glob("seed-*")) or [given]]
    models = [read_model(folder, get_backend(args.backend)) for folder in folders]
    vectors = RelationVectors([member for model in models for member in model.members])
    parts = [vectors.ranking(), vectors.stability()]
    if analogies := args.analogy or (vectors.voice and [vectors.voice]):
        parts.append(vectors.analogies(analogies))
    vectors.picture().save(args.out)
    return "\n\n".join([*parts, f"The picture is in {args.out}"])
