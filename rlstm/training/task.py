"""A task is all that training needs besides a recipe: graphs, targets and word vectors."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rlstm.data import pipelines
from rlstm.data.cache import note_place
from rlstm.data.download import Download, fetch
from rlstm.data.examples import Examples, Row, Splits, text_of
from rlstm.data.parser import SCHEME, Parser
from rlstm.data.sentences import is_doc, text_or_graph
from rlstm.data.vector_store import VectorStore
from rlstm.data.vectors import RANDOM, VectorSource, WordVectors, load_vectors
from rlstm.errors import InputError
from rlstm.structure.relations import Relations
from rlstm.structure.shapes import Words
from rlstm.structure.universal import to_universal
from rlstm.training.blueprint import Blueprint
from rlstm.training.models import MODELS
from rlstm.training.settings import Recipe
from rlstm.training.targets import Labels, Scores, Target

_WITHOUT_DOWNLOADS = (
    "Or name what you have: --data for a benchmark, --parser for a spaCy pipeline. Parsed trees\n"
    "with --vectors need no pipeline.\n"
    "`python -m rlstm.train roles` needs none of these files."
)
RANDOM_WIDTH = 300
FEWEST_TO_DECIDE = 10
"""Fewer held-out examples cannot choose an epoch."""


class Second(NamedTuple):
    """Another thing that is known of the training examples, to be learned on the side."""

    target: Labels | Scores
    answers: Mapping[str | Words, Any]
    """By a row's place, or by a phrase's words."""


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
    phrases: Mapping[Words, Any] = field(default_factory=dict)
    """The targets of phrases, wherever they occur in a training sentence."""
    dev_decides: bool = True
    """Whether the dev split chooses the epoch. If not, the last one is kept."""
    published: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """The paper's test metrics, by model."""
    examples: Examples | None = None
    """Pairs to score and show after training."""
    second: Second | None = None
    more: Callable[[Examples], list[Row]] | None = None
    """Makes further examples, given the training set, for a recipe with ``extra``."""
    extra: Sequence[Row] = ()

    def for_recipe(self, recipe: Recipe) -> "Task":
        """With the extra examples, kind of trees and word vectors that the recipe asks for."""
        splits, extra = (
            self.splits,
            self.more(self.splits.train) if self.more and recipe.extra else [],
        )
        if recipe.scheme == "universal":
            convert = cache(to_universal)
            splits = Splits(*(split.with_sentences(convert) for split in splits))
            extra = list(Examples(extra).with_sentences(convert).rows)
        vectors = replace(self.vectors, folded=recipe.case == "folded")
        second = self.second if recipe.second_loss else None
        phrases = self.phrases if MODELS[recipe.model].learns_from_phrases else {}
        return replace(
            self, splits=splits, phrases=phrases, extra=extra, vectors=vectors, second=second
        )

    def blueprint(self, recipe: Recipe) -> Blueprint:
        graphs = self.splits.train.sentences + Examples(self.extra).sentences
        words = dict.fromkeys(word for graph in graphs for word in graph.words)
        if self.vectors.identity == RANDOM:
            words = dict.fromkeys(map(str.lower, words))
        found = Counter[str]()
        if recipe.pool == "on" or recipe.align:
            found.update(w for g in self.splits.train.sentences for w in {*map(str.lower, g.words)})
        counts = sorted(Counter(edge.relation for graph in graphs for edge in graph.edges).items())
        return Blueprint(
            task=self.name,
            recipe=recipe,
            head=self.head,
            target=self.target,
            parser=self.parser,
            vectors={**self.vectors.identity, "width": self.vectors.width},
            columns=self.splits.train.columns,
            relations=tuple(name for name, _ in counts),
            relation_counts=tuple(count for _, count in counts),
            words=tuple(words),
            word_counts=tuple(found[word.lower()] for word in words if found),
            second_classes=self.second.target.K if self.second else 0,
        )


class Supplies:
    """A task's ``--parser`` and ``--vectors``. The pipeline is found only if it is needed."""

    def __init__(self, parser: str | None, vectors: str | Path | None) -> None:
        self.parser, self.vectors = parser, vectors
        self._file = VectorStore.of_file(Path(vectors)) if vectors and vectors != "random" else None

    def download(self, *files: Download) -> None:
        """Ask for everything at once, so that one message lists all that is missing."""
        fetch(
            [*files, *pipelines.downloads_for(self.parser or pipelines.DEFAULT)], _WITHOUT_DOWNLOADS
        )

    @cached_property
    def pipeline(self) -> Parser:
        self.download()
        found = Parser(self.parser or pipelines.DEFAULT)
        note_place(found.identity["sha256"], found.folder)
        return found

    @property
    def origin(self) -> dict[str, str]:
        """What a model records of trees that the pipeline made."""
        return {**self.pipeline.identity, "scheme": SCHEME}

    @property
    def source(self) -> VectorSource:
        return self._file or self.pipeline

    def word_vectors(self, splits: Splits) -> WordVectors:
        if self.vectors == "random":
            return WordVectors({}, RANDOM_WIDTH, RANDOM)
        train, dev, test = ([w for graph in s.sentences for w in graph.words] for s in splits)
        return load_vectors(self.source, train, dev + test)


def assemble(name: str, splits: Splits, target: Target, supplies: Supplies, **details: Any) -> Task:
    """Parse whatever is text, and find the words' vectors."""
    given = [
        [text_or_graph(sentence, row.place) for row in split.rows for sentence in row.sentences]
        for split in splits
    ]
    texts = [s for split in given for s in split if isinstance(s, str)]
    docs = [s for s in splits.train.sentences[:50] if is_doc(s)]
    own_trees = any(isinstance(s, str) for s in given[0])
    if docs and not own_trees and (supplies.parser or not supplies.vectors):
        own_trees = _parses_alike(supplies.pipeline, docs)
    if texts and not own_trees:
        raise InputError("the training set holds trees, so dev and test must hold trees too")
    if supplies.parser and supplies.vectors and not own_trees:
        raise InputError("--parser has no use: the sentences are parsed, and --vectors is given")

    trees = iter(supplies.pipeline.parse(texts) if texts else ())
    graphs = (next(trees) if isinstance(s, str) else s for split in given for s in split)
    splits = Splits(*(split.with_sentences(lambda _: next(graphs)) for split in splits))
    for split, sentences in zip(splits[1:], given[1:], strict=True):
        if parsed := [s for s in sentences if not isinstance(s, str)]:
            Relations.found_in(splits.train.sentences).check(parsed, split.rows[0].place)
    origin = supplies.origin if own_trees else {"kind": "given"}
    return Task(name, splits, target, supplies.word_vectors(splits), origin, **details)


def _parses_alike(parser: Parser, docs: list[Any]) -> bool:
    """A ``Doc`` does not name its pipeline, but that pipeline would parse it the same way again."""
    trees = parser.parse_now([text_of(doc) for doc in docs])
    same = sum(tree == text_or_graph(doc, "") for tree, doc in zip(trees, docs, strict=True))
    return same >= 0.9 * len(docs)
