"""The commands that apply a saved model to sentences."""

import argparse
import json
import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from rlstm.commands import options
from rlstm.commands.report import metrics_table
from rlstm.data.examples import Row, text_of
from rlstm.data.files import STDIN, name_of, replacing
from rlstm.data.readers.inputs import Layout, read_examples, read_rows
from rlstm.errors import InputError
from rlstm.experiment import sheets
from rlstm.experiment.run import defined
from rlstm.model.model import Model, load
from rlstm.model.search import Index
from rlstm.progress import log
from rlstm.study.benchmarks import BENCHMARKS

_TARGETS = {"scores": "score", "labels": "label", "headwords": "word"}
_FILE = "TSV, CSV, JSON Lines, CoNLL-U or one sentence a line; - is standard input"


def add_to(commands: Any) -> None:
    add = add_command(commands, predict, "write a TSV of scores or labels", "the text column(s)")
    add("file", nargs="?", type=options.path, metavar="FILE", help=_FILE)
    add("--text", nargs="+", metavar="TEXT", help="a sentence or a pair, in place of FILE")

    columns = "the text column or columns, then the target"
    summary = "measure a model on a file with targets, or on a benchmark"
    add = add_command(commands, evaluate, summary, columns)
    add("file", metavar="FILE", help=f"{_FILE}; or a benchmark: {', '.join(BENCHMARKS)}")
    add("--data", type=options.path, metavar="DIR", help="read the benchmark from here")
    add("--json", action="store_true", help="print the metrics as JSON")

    add = add_command(
        commands, encode, "save a float32 vector for each sentence", "the text column"
    )
    add("file", type=options.path, metavar="FILE", help=_FILE)
    add("-o", "--out", required=True, type=options.path, metavar="OUT.npy", help="the NumPy file")

    summary = "list a corpus's closest sentences, or a dict model's closest words"
    add = add_command(commands, search, summary, "the text column")
    add("corpus", nargs="?", metavar="CORPUS", help=_FILE)
    add("queries", nargs="+", metavar="QUERY", help="a sentence, or - for one a line from stdin")
    add("-k", "--top-k", type=int, default=5, metavar="N", help="results a query (default: 5)")
    add("--label", help="for a classifier of pairs, the label by whose probability to rank")

    summary = "draw what each word and relation contributed"
    add = add_command(commands, explain, summary, "the text column(s) of --file")
    add("text", nargs="*", metavar="TEXT", help="a sentence or a pair")
    add("--file", type=options.path, metavar="FILE", help="one example, such as a CoNLL-U tree")
    options.add_picture(add, "explain.png")


def add_command(commands: Any, command: Any, summary: str, columns: str) -> Any:
    """A command that takes a model. Returns its ``add_argument``."""
    description = f"{summary[0].upper()}{summary[1:]}."
    parser = commands.add_parser(command.__name__, help=summary, description=description)
    parser.set_defaults(command=command)
    parser.add_argument("model", type=options.path, metavar="MODEL", help="a run or model folder")
    options.add_running(parser)
    if command is not explain:
        options.add_workers(parser)
    add = parser.add_argument_group(
        "where the model cannot find those of its training"
    ).add_argument
    add("--parser", metavar="NAME_OR_DIR", help="its spaCy pipeline")
    add("--vectors", type=options.vectors, metavar="FILE", help="its file of word vectors")
    options.add_layout(parser, columns)
    return parser.add_argument


def open_model(args: argparse.Namespace) -> Model:
    return load(args.model, backend=args.backend, parser=args.parser, vectors=args.vectors)


def predict(args: argparse.Namespace) -> str:
    if bool(args.file) == bool(args.text):
        raise InputError("predict takes either a FILE or --text")
    model = open_model(args)
    arity, target = model.blueprint.arity, model.blueprint.target
    if args.text and len(args.text) != arity:
        takes = "one sentence" if arity == 1 else "a pair: two sentences, each in quotes"
        raise InputError(f"--text has {len(args.text)}, but this model takes {takes}")
    texts: list[tuple[str, ...]] = []

    def noting(rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            texts.append(tuple(map(text_of, row.sentences)))
            yield row

    rows = [Row("--text", tuple(args.text))] if args.text else _rows(args, model, arity)
    return sheets.predictions(texts, arity, target, model.outputs(noting(rows)))


def evaluate(args: argparse.Namespace) -> str:
    if benchmark := BENCHMARKS.get(args.file.lower()):
        what, rows = benchmark(open_model(args), args.data)
        if args.json:
            log.warning("%s", what)
            return json.dumps({name: defined(row) for name, row in rows.items()})
        return f"{what}\n{metrics_table(rows)}"
    if args.data:
        raise InputError(f"--data is for the benchmarks {', '.join(BENCHMARKS)}")
    model, file = open_model(args), Path(args.file).expanduser()
    blueprint, target = model.blueprint, _TARGETS[model.blueprint.target.kind]
    layout = _layout(args, model)
    examples = read_examples(file, blueprint.arity, target, layout, blueprint.columns)
    metrics = model.evaluate_examples(examples)
    if args.json:
        return json.dumps(defined(metrics))
    label = "usable entries" if target == "word" else f"{len(examples):,} examples"
    return metrics_table({label: metrics})


def encode(args: argparse.Namespace) -> str:
    if args.out.suffix.lower() != ".npy" or args.out.is_dir():
        raise InputError(f"-o {args.out}: name a file that ends in .npy")
    model = open_model(args)
    with replacing(args.out) as file:
        vectors = model.encode_rows(_sentences(args, model))
        np.save(file, vectors)
    return f"{args.out}: {len(vectors):,} vectors of width {model.dim}"


def search(args: argparse.Namespace) -> str:
    if not args.corpus and os.path.isfile(args.queries[0]):  # noqa: PTH113 (It takes any text.)
        raise InputError(f"search needs a QUERY after the corpus {args.queries[0]}")
    model, args.file = open_model(args), args.corpus and Path(args.corpus).expanduser()
    if args.queries == ["-"] and args.file != STDIN:
        queries = list(read_rows(STDIN, 1, Layout(format="lines"), gaps=True))
    elif "-" in args.queries:
        raise InputError("standard input can give either the corpus or all the queries")
    else:
        queries = [Row(f"query {n}", (text,)) for n, text in enumerate(args.queries, 1)]
    corpus = list(_sentences(args, model, gaps=True)) if args.file else []
    index = Index(model, corpus) if corpus else model.headword_index
    found, label = index.search(queries, args.top_k, args.label), index.label(args.label)
    several = len(queries) > 1 or args.queries == ["-"]
    header = ["query", "rank", "score" if label is None else f"p({label})"]
    header += ["line", "sentence"] if corpus else ["word"]
    rows = []
    for (_, (query,), _), hits in zip(queries, found, strict=True):
        for rank, hit in enumerate(hits, 1):
            line = [corpus[hit.row].place.split()[-1]] if corpus else []
            rows.append([text_of(query), rank, hit.score, *line, text_of(hit.sentence)])
    return sheets.tsv(header[not several :], (row[not several :] for row in rows))


def explain(args: argparse.Namespace) -> str:
    if bool(args.file) == bool(args.text) or len(args.text) > 2:
        raise InputError("explain takes a sentence or two, each in quotes, or else --file")
    model = open_model(args)
    rows = _rows(args, model, model.blueprint.arity) if args.file else [Row("TEXT", args.text)]
    row, *more = islice(rows, 2)
    if more:
        raise InputError(f"{more[0].place}: explain takes a file of one example")
    explanation = model.explain_row(row)
    explanation.save(args.out)
    log.info("The picture is in %s", args.out)
    header = ["sentence", "word", "relation", "gate", "contribution"]
    header += ["phrase", "prediction", "probability"] * (model.blueprint.head == "single")
    cells = (
        [n, w.word, " ".join(w.relations), " ".join(f"{gate:.4f}" for gate in w.gates), *w[3:]]
        for n, words in enumerate(explanation.sentences, 1)
        for w in words
    )
    return sheets.tsv(header, (["" if c is None else c for c in r[: len(header)]] for r in cells))


def _layout(args: argparse.Namespace, model: Model) -> Layout:
    return options.layout(args, model.blueprint.parser.get("dependencies", "enhanced"))


def _rows(args: argparse.Namespace, model: Model, arity: int, gaps: bool = False) -> Iterator[Row]:
    usual = model.blueprint.columns if arity == model.blueprint.arity else ()
    row = None
    for row in read_rows(args.file, arity, _layout(args, model), usual, gaps):
        yield row
    if row is None:
        raise InputError(f"{name_of(args.file)} holds no sentences")


def _sentences(args: argparse.Namespace, model: Model, gaps: bool = False) -> Iterator[Row]:
    """One by one. With two ``--columns``, each row gives its first sentence and then its second."""
    rows = _rows(args, model, 2 if len(args.columns or ()) == 2 else 1, gaps)
    return (Row(row.place, (sentence,)) for row in rows for sentence in row.sentences)
