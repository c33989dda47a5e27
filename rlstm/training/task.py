"""A task is all that training needs besides a recipe: graphs, targets and word vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from rlstm.data import pipelines
from rlstm.data.cache import note_place
from rlstm.data.download import fetch
from rlstm.data.examples import Examples, Splits, text_of
from rlstm.data.parser import SCHEME, Parser
from rlstm.data.sentences import is_doc, text_or_graph
from rlstm.data.vector_store import VectorStore
from rlstm.data.vectors import RANDOM, WordVectors, load_vectors
from rlstm.errors import InputError
from rlstm.structure.relations import Relations
from rlstm.training.blueprint import Blueprint
from rlstm.training.recipes import Recipe
from rlstm.training.targets import Target

WITHOUT_DOWNLOADS = (
    "Or name what you have: --data for a benchmark, --parser for a spaCy pipeline. Parsed trees\n"
    "with --vectors need no pipeline.\n"
    "`python -m rlstm.train roles` needs none of these files."
)
RANDOM_WIDTH = 300


@dataclass(frozen=True)
class Task:
    name: str
    splits: Splits
    """Their sentences are graphs."""
    target: Target
    vectors: WordVectors
    parser: Mapping[str, Any]
    """Where the trees came from."""
    head: str = "symmetric"
    dev_decides: bool = True
    """Whether the dev split chooses the epoch. If not, the last one is kept."""
    published: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """The paper's test metrics, by model."""
    examples: Examples | None = None
    """Pairs to score and show after training."""

    def blueprint(self, recipe: Recipe) -> Blueprint:
        graphs = self.splits.train.sentences
        words = dict.fromkeys(word for graph in graphs for word in graph.words)
        if self.vectors.identity == RANDOM:
            words = dict.fromkeys(map(str.lower, words))
        return Blueprint(
            task=self.name,
            recipe=recipe,
            head=self.head,
            target=self.target,
            parser=self.parser,
            vectors={**self.vectors.identity, "width": self.vectors.width},
            columns=self.splits.train.columns,
            relations=Relations.found_in(graphs).names,
            words=tuple(words),
        )


def assemble(
    name: str,
    splits: Splits,
    target: Target,
    parser: str | None,
    vectors: str | Path | None,
    **details: Any,
) -> Task:
    """Parse whatever is text, and find the words' vectors: without ``vectors``, the parser's."""

    @cache
    def pipeline() -> Parser:
        fetch(pipelines.downloads_for(parser or pipelines.DEFAULT), WITHOUT_DOWNLOADS)
        found = Parser(parser or pipelines.DEFAULT)
        note_place(found.identity["sha256"], found.folder)
        return found

    store = VectorStore.of_file(Path(vectors)) if vectors and vectors != "random" else None
    given = [
        [tuple(text_or_graph(s, row.place) for s in row.sentences) for row in split.rows]
        for split in splits
    ]
    texts = [s for split in given for row in split for s in row if isinstance(s, str)]
    docs = [s for s in splits.train.sentences[:50] if is_doc(s)]
    own_trees = any(isinstance(s, str) for row in given[0] for s in row)
    if docs and not own_trees and (parser or not vectors):
        own_trees = _parses_alike(pipeline(), docs)
    if texts and not own_trees:
        raise InputError(
            "the training set holds trees, so the dev and test sets must hold trees too"
        )
    if parser and vectors and not own_trees:
        raise InputError("--parser has no use: the sentences are parsed, and --vectors is given")

    trees = iter(pipeline().parse(texts) if texts else ())
    splits = Splits(
        *(
            replace(
                split,
                rows=[
                    row._replace(
                        sentences=tuple(next(trees) if isinstance(s, str) else s for s in new)
                    )
                    for row, new in zip(split.rows, rows, strict=True)
                ],
                texts=[tuple(map(text_of, row.sentences)) for row in split.rows],
            )
            for split, rows in zip(splits, given, strict=True)
        )
    )
    for split, rows in zip(splits[1:], given[1:], strict=True):
        if graphs := [s for row in rows for s in row if not isinstance(s, str)]:
            Relations.found_in(splits.train.sentences).check(graphs, split.rows[0].place)

    train, dev, test = ([w for graph in split.sentences for w in graph.words] for split in splits)
    if vectors == "random":
        table = WordVectors({}, RANDOM_WIDTH, RANDOM)
    else:
        table = load_vectors(store or pipeline(), train, dev + test)
    origin = {**pipeline().identity, "scheme": SCHEME} if own_trees else {"kind": "given"}
    return Task(name, splits, target, table, origin, **details)


def _parses_alike(parser: Parser, docs: list[Any]) -> bool:
    """A ``Doc`` does not name its pipeline, but that pipeline would parse it the same way again."""
    trees = parser.parse_now([text_of(doc) for doc in docs])
    same = sum(tree == text_or_graph(doc, "") for tree, doc in zip(trees, docs, strict=True))
    return same >= 0.9 * len(docs)
