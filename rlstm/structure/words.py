"""The words of a batch, for layers that look at every word and not only at the root."""

from collections.abc import Callable, Container, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlstm.backend import Array
from rlstm.memory import without_cycles
from rlstm.structure.forest import Forest, Ragged
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Groups, Schedule
from rlstm.structure.shapes import Words, every_word, headed_phrases

_SHORT = 64  # words


class Padded(NamedTuple):
    """Some b pairs as a table (2b, L) of words: the first sentences, then the second ones."""

    words: Array  # (2b * L,) the word in each cell; padding repeats a sentence's last word
    cells: Array  # the cells that are not padding
    own: Array  # the word in each of those
    lengths: Array  # (2b,)
    L: int


class BatchWords:
    """T words, sentence by sentence, and P phrases: each sentence, then any parts of it.

    Attributes:
        input: each word's row of x.
        rarity: (T, 1) near 0 for a word that is in every training sentence, 1 for one in none.
        head: each phrase's head word.
        member, phrase: with a row for each word of each phrase, that word and that phrase.
        sizes: (P, 1) the number of words in each phrase.
    """

    def __init__(self, schedule: Schedule, lengths: Array, phrases: Array, rarity: Array) -> None:
        """A row of ``phrases`` is its head, start and size. ``rarity`` is by row of x."""
        self._backend = backend = schedule.backend
        self._lengths, layout, (head, start, size) = lengths, schedule.layout, phrases.T
        inputs, T, P = layout.input[layout.child[schedule.plan.outputs]], lengths.sum(), len(size)
        member = (start - size.cumsum() + size).repeat(size) + np.arange(size.sum())
        indices = backend.upload(inputs, head, member, np.arange(P).repeat(size))
        self.input, self.head, self.member, self.phrase = (
            Groups(index, int(n), backend)
            for index, n in zip(indices, [len(rarity), T, T, P], strict=True)
        )
        self.rarity, self.sizes = (
            column[:, None] for column in backend.upload(rarity[inputs], size.astype(np.float32))
        )

    @cached_property
    def pairs(self) -> list[Padded]:
        """Pairs of about one length share a table, so that a long one does not pad all others."""
        lengths = self._lengths
        kind = np.frexp(lengths.reshape(2, -1).max(axis=0) // _SHORT)[1]
        tables = []
        for chosen in (np.flatnonzero(kind == k) for k in set(kind.tolist())):
            sentences = np.concatenate([chosen, chosen + len(kind)])
            n, first = lengths[sentences, None], (lengths.cumsum() - lengths)[sentences, None]
            place = np.arange(n.max())
            words = (first + np.minimum(place, n - 1)).ravel()
            cells = np.flatnonzero(place < n)
            indices = self._backend.upload(words, cells, words[cells], n[:, 0])
            tables.append(Padded(indices[0], indices[1], indices[2], indices[3], len(place)))
        return tables


class WordForest(Forest):
    """A forest of dependency graphs whose schedules give a hidden state for every word."""

    @without_cycles()
    def __init__(
        self,
        graphs: Sequence[DAG],
        relations: Relations,
        wanted: Container[Words],
        rarity: Callable[[str], float],
    ) -> None:
        super().__init__(graphs, relations, True, every_word)
        found = [headed_phrases(graph, wanted) for graph in graphs]
        self.phrases = [
            [graph.words[start:stop] for _, start, stop in own]
            for graph, own in zip(graphs, found, strict=True)
        ]
        self._vectors = Ragged(list(map(len, found)))
        self._spans = np.array([(e.child - 1, a, b - a) for own in found for e, a, b in own])
        self._lengths = np.fromiter(map(len, graphs), np.intp)
        self._rarity = np.fromiter(map(rarity, self.words), np.float32)

    def words_of(self, graphs: Array, schedule: Schedule, inputs: Array) -> BatchWords:
        """To go with ``schedule, inputs = batch(graphs)``."""
        lengths, spans = self._lengths[graphs], self._spans[self.vectors(graphs)]
        spans[:, :2] += (lengths.cumsum() - lengths).repeat(self._vectors.lengths[graphs])[:, None]
        return BatchWords(schedule, lengths, spans, self._rarity[inputs])
