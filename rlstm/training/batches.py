"""From graphs to the batches that a network reads."""

from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from rlstm.backend import Array
from rlstm.structure.flat import flat_layout
from rlstm.structure.forest import Forest
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Schedule
from rlstm.structure.shapes import Shape, Words, dependency
from rlstm.structure.words import BatchWords, WordForest
from rlstm.training.blueprint import Blueprint
from rlstm.training.embedding import Embedding, Lookup


class Network(Protocol):
    """What a batch needs to know of a ``Predictor``."""

    blueprint: Blueprint
    embedding: Embedding
    shape: Shape
    edges: Relations


class Batch(NamedTuple):
    """The first sentences of B examples, then any second ones."""

    schedule: Schedule
    x: Array
    rows: Array
    """The embedding's row for each row of x."""
    words: Any = None
    """For a model that looks at every word, the ``BatchWords``."""


class Prepared:
    """Examples, ready to be cut into batches. ``graphs`` is the first sentences, then any more.

    A single sentence also gives an output for each of its ``wanted`` phrases.
    """

    def __init__(
        self,
        predictor: Network,
        graphs: Sequence[DAG],
        arity: int,
        lookup: Lookup,
        wanted: Container[Words] = (),
        rarity: Callable[[str], float] | None = None,
    ) -> None:
        self._embedding, self._size = predictor.embedding, len(graphs) // arity
        self._starts = self._size * np.arange(arity)[:, None]
        self.forest = (
            WordForest(graphs, predictor.edges, wanted, rarity or predictor.blueprint.rarity)
            if predictor.blueprint.word_counts
            else Forest(graphs, predictor.edges, True, predictor.shape, wanted)
        )
        self._rows, self._unseen = self._embedding.find(self.forest.words, lookup)

    def __len__(self) -> int:
        return self._size

    def batch(self, examples: Array | None = None) -> Batch:
        """Those with these numbers, or all."""
        graphs = (self._starts + (np.arange(self._size) if examples is None else examples)).ravel()
        schedule, inputs = self.forest.batch(graphs, self._embedding.backend)
        rows = self._rows[inputs]
        batch = Batch(schedule, self._embedding.read(rows, self._unseen), rows)
        if isinstance(self.forest, WordForest):
            return batch._replace(words=self.forest.words_of(graphs, schedule, inputs))
        return batch


def one_batch(predictor: Network, graphs: Sequence[DAG], arity: int, lookup: Lookup) -> Batch:
    """Examples that are used only once."""
    if predictor.shape is not dependency:
        return Prepared(predictor, graphs, arity, lookup).batch()
    blueprint, embedding = predictor.blueprint, predictor.embedding
    layout, words = flat_layout(graphs, predictor.edges, bool(blueprint.word_counts))
    schedule, (rows, unseen) = Schedule(layout, embedding.backend), embedding.find(words, lookup)
    batch = Batch(schedule, embedding.read(rows, unseen), rows)
    if not blueprint.word_counts:
        return batch
    heads, lengths = np.array([(graph.root.child - 1, len(graph)) for graph in graphs]).T
    starts, rarity = lengths.cumsum() - lengths, np.fromiter(map(blueprint.rarity, words), "f")
    sentences = np.array([starts + heads, starts, lengths]).T
    return batch._replace(words=BatchWords(schedule, lengths, sentences, rarity))
