"""The options that ``train`` and ``sweep`` share, and the task that they describe."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rlstm.commands import options
from rlstm.data import sick, sst
from rlstm.data.files import STDIN
from rlstm.data.readers.inputs import read_examples
from rlstm.errors import InputError
from rlstm.structure.graph import Tree
from rlstm.training.dictionary import wordnet_task
from rlstm.training.models import MODELS
from rlstm.training.recipes import RECIPES
from rlstm.training.settings import CHOICES, Recipe
from rlstm.training.task import Task
from rlstm.training.tasks import OWN_TASKS, own_task, roles_task, sick_task, sst_task

SETTINGS = {
    "model": f"the encoder: {', '.join(MODELS)}",
    "epochs": "passes over the training set",
    "batch_size": "examples in a step",
    "lr": "learning rate",
    "dim": "memory size",
    "l2": "weight decay",
    "dropout": "the share of the head's inputs that training drops",
    "word_lr": "learning rate of the word vectors; 0 keeps them as they are",
    "scheme": "universal makes content words the heads of English trees",
    "g": "the relation gate's activation",
    "output_gate": "off is as in the program of Tai et al.",
    "readout": "the root's state that is the sentence's vector; the paper's program takes cell",
    "loss": "of dict",
    "backward_link": "of dict: the share of the loss that lies in predicting each word back",
    "ensemble": "train so many networks, and use them as one model",
    "pool": "make a sentence's vector from all its words, not from the root alone",
    "align": "the width of the layer that compares a pair word by word; 0 compares two vectors",
    "case": "folded looks a word up in lower case first",
    "input_dropout": "the share of the word vectors' numbers that training drops",
    "average": "keep an average of the weights over about so many epochs; 0 keeps the last",
    "second_loss": "of sick and sst: the weight of their other labels in the loss",
    "extra": "of sick and sst: extra examples in an epoch, as a share of the training set",
}
TASKS = """tasks:
  roles      who did what to whom; built in (default)
  sick       relatedness or entailment on SICK; downloaded
  sst        sentiment on the Stanford Sentiment Treebank; downloaded
  dict       from definitions to words, on WordNet (downloaded) or your glossary
  pairs      your pairs of sentences, each with a score
  regress    your single sentences, each with a score
  classify   your sentences or ordered pairs, each with a label"""

_FILES = ("train", "dev", "test", "columns", "format", "header", "dependencies", "sentences")
_INPUTS = {
    "roles": (),
    "sick": ("data", "target", "parser", "vectors"),
    "sst": ("data", "classes", "parser", "vectors"),
    **dict.fromkeys(OWN_TASKS, (*_FILES, "parser", "vectors")),
    "dict": ("data", *_FILES, "parser", "vectors"),
}


def add_task(parser: Any) -> None:
    path = options.path
    parser.add_argument(
        "task", nargs="?", default="roles", type=str.lower, choices=RECIPES, metavar="TASK"
    )
    options.add_running(parser)
    options.add_workers(parser)
    inputs = parser.add_argument_group("inputs")
    add = inputs.add_argument
    add("--train", type=path, metavar="FILE", help="TSV, CSV, JSON Lines or CoNLL-U; - is stdin")
    add("--dev", type=path, metavar="FILE", help="chooses the epoch (default: a tenth of --train)")
    add("--test", type=path, metavar="FILE", help="scored once, at the end")
    add("--data", type=path, metavar="DIR", help="read a benchmark from here, with no download")
    add("--target", choices=sick.TARGETS, help="of sick (default: relatedness)")
    add("--classes", type=int, choices=sst.NAMES, help="of sst (default: 2)")
    options.add_supplies(inputs)
    add = options.add_layout(parser, "the text column or columns, then the target").add_argument
    add("--sentences", type=int, choices=[1, 2], help="of classify: how many make an example")


def add_settings(group: Any, **how: Any) -> None:
    group.add_argument("--recipe", metavar="NAME", help="the settings to start from: paper or best")
    for name, meaning in SETTINGS.items():
        kind = type(getattr(Recipe, name))
        group.add_argument(
            f"--{name.replace('_', '-')}",
            type=str.lower if kind is str else kind,
            choices=CHOICES.get(name),
            metavar="NAME" if name == "model" else None if kind is str else "N",
            help=meaning,
            **how,
        )


def check_inputs(args: argparse.Namespace) -> None:
    for name in dict.fromkeys(name for names in _INPUTS.values() for name in names):
        if vars(args)[name] is not None and name not in _INPUTS[args.task]:
            tasks = " or ".join(f"`train {task}`" for task in _INPUTS if name in _INPUTS[task])
            raise InputError(f"--{name} is for {tasks}, not for {args.task}")
    given = [name for name in _FILES if vars(args)[name] is not None]
    if args.task == "dict" and given and (args.data or not args.train):
        raise InputError(f"--{given[0]} is for a glossary, which is --train FILE with no --data")


def recipe_name(args: argparse.Namespace, resumed: Mapping[str, Any]) -> str | None:
    """The user's own data gets ``best``."""
    return args.recipe or resumed.get("name") or ("best" if args.train else None)


def task_of(args: argparse.Namespace, seed: int) -> Task:
    """``seed`` chooses the dev set, where the user gives none."""
    if args.task == "roles":
        return roles_task()
    if args.task == "sick":
        return sick_task(args.data, args.parser, args.vectors, args.target or sick.TARGETS[0])
    if args.task == "sst":
        return sst_task(args.data, args.parser, args.vectors, args.classes or 2)
    if args.task == "dict" and not args.train:
        return wordnet_task(args.data, args.parser, args.vectors)
    return _own_task(args, seed)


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
