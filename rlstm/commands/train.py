"""``rlstm train``: its options."""

import argparse
from dataclasses import replace
from typing import Any

from rlstm.backend import get_backend
from rlstm.commands import options
from rlstm.commands.report import report
from rlstm.data import pipelines, sick
from rlstm.data.files import STDIN
from rlstm.data.readers.inputs import read_examples
from rlstm.errors import InputError
from rlstm.experiment.folder import settings_to_resume
from rlstm.experiment.run import run
from rlstm.network.activations import ACTIVATIONS
from rlstm.structure.graph import Tree
from rlstm.training.recipes import MODELS, RECIPES, recipe_for
from rlstm.training.task import Task
from rlstm.training.tasks import OWN_TASKS, own_task, roles_task, sick_task

_OVERRIDES = {
    "seed": (int, "decides the first weights, the order of the batches and a held-out dev set"),
    "epochs": (int, "passes over the training set"),
    "batch_size": (int, "examples in a step"),
    "lr": (float, "learning rate"),
    "dim": (int, "memory size"),
    "word_lr": (float, "learning rate of the word vectors; 0 keeps them as they are"),
}
_FILES = ("train", "dev", "test", "columns", "format", "header", "dependencies", "sentences")
_INPUTS = {
    "roles": (),
    "sick": ("data", "target", "parser", "vectors"),
    **dict.fromkeys(OWN_TASKS, (*_FILES, "parser", "vectors")),
}
_TASKS = """tasks:
  roles      who did what to whom; built in (default)
  sick       relatedness or entailment on SICK; downloaded
  pairs      your pairs of sentences, each with a score
  regress    your single sentences, each with a score
  classify   your sentences or ordered pairs, each with a label"""


def add_to(commands: Any) -> None:
    parser = commands.add_parser(
        "train",
        help="train a model, and write a run folder",
        description="Train a model, keep its best dev epoch, and score the test split once.\n\n"
        + _TASKS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=train)
    add, path = parser.add_argument, options.path
    add("task", nargs="?", default="roles", type=str.lower, choices=RECIPES, metavar="TASK")
    add("--out", type=path, metavar="DIR", help="the run folder (default: a new one under runs/)")
    add("--resume", action="store_true", help="go on from the last whole epoch of the run in --out")
    options.add_running(parser)

    add = parser.add_argument_group("inputs").add_argument
    add("--train", type=path, metavar="FILE", help="TSV, CSV, JSON Lines or CoNLL-U; - is stdin")
    add("--dev", type=path, metavar="FILE", help="chooses the epoch (default: a tenth of --train)")
    add("--test", type=path, metavar="FILE", help="scored once, at the end")
    add("--data", type=path, metavar="DIR", help="read a benchmark from here, with no download")
    add("--target", choices=sick.TARGETS, help="of sick (default: relatedness)")
    add("--parser", metavar="NAME_OR_DIR", help=f"a spaCy pipeline (default: {pipelines.DEFAULT})")
    add(
        "--vectors",
        type=options.vectors,
        metavar="FILE",
        help="GloVe, word2vec or fastText text, plain or compressed, or random to learn them "
        "(default: the pipeline's)",
    )
    add = options.add_layout(parser, "the text column or columns, then the target").add_argument
    add("--sentences", type=int, choices=[1, 2], help="of classify: how many make an example")

    add = parser.add_argument_group("model and training (default: the recipe's)").add_argument
    add("--recipe", metavar="NAME", help="the settings to start from: paper")
    add("--model", choices=MODELS, help="untyped has no relation gate")
    add("--g", choices=ACTIVATIONS, help="the relation gate's activation")
    for name, (kind, meaning) in _OVERRIDES.items():
        add(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=meaning)


def train(args: argparse.Namespace) -> str:
    # Whatever can be refused at once is refused before anything is downloaded or parsed.
    for name in dict.fromkeys(name for names in _INPUTS.values() for name in names):
        if vars(args)[name] is not None and name not in _INPUTS[args.task]:
            tasks = " or ".join(f"`train {task}`" for task in _INPUTS if name in _INPUTS[task])
            raise InputError(f"--{name} is for {tasks}, not for {args.task}")
    settings = {name: getattr(args, name) for name in ("model", "g", *_OVERRIDES)}
    resumed = settings_to_resume(args.out, args.resume)
    recipe = recipe_for(args.task, args.recipe, args.vectors == "random", resumed, settings)
    backend = get_backend(args.backend)

    if args.task == "roles":
        task = roles_task()
    elif args.task == "sick":
        task = sick_task(args.data, args.parser, args.vectors, args.target or sick.TARGETS[0])
    else:
        task = _own_task(args, recipe.seed)
    return report(run(task, recipe, backend, args.out, args.resume))


def _own_task(args: argparse.Namespace, seed: int) -> Task:
    if not args.train:
        raise InputError(f"train {args.task} needs --train FILE")
    if [args.train, args.dev, args.test].count(STDIN) > 1:
        raise InputError("only one file can come from standard input")
    (arity, target), layout = OWN_TASKS[args.task], options.layout(args)
    if arity and args.sentences not in (None, arity):
        raise InputError(f"--sentences: an example of {args.task} has {arity}")
    train = read_examples(args.train, arity or args.sentences, target, layout)
    if all(isinstance(sentence, Tree) for sentence in train.sentences):
        layout = replace(layout, enhanced=False)
    dev, test = (
        file and read_examples(file, train.arity, target, layout, train.columns)
        for file in (args.dev, args.test)
    )
    task = own_task(args.task, train, dev, test, seed, args.parser, args.vectors)
    if task.parser["kind"] == "given":
        dependencies = "enhanced" if layout.enhanced else "basic"
        return replace(task, parser={**task.parser, "dependencies": dependencies})
    return task
