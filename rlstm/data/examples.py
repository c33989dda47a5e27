"""Sentences or pairs with a target each, and a data set's splits of them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rlstm.data.cache import digest
from rlstm.errors import InputError

HELD_OUT = 0.1


class Row(NamedTuple):
    """One example. A sentence is a text, a graph, or a spaCy ``Doc`` or ``Span``."""

    place: str
    """Where it came from, for messages."""
    sentences: tuple[Any, ...]
    target: Any = None


@dataclass(frozen=True)
class Examples:
    """Rows that all have one sentence, or all two.

    Attributes:
        texts: each row's sentences as they were written, once parsing has replaced them.
        columns: the names of the file's columns, if it had any: the texts', then the target's.
    """

    rows: Sequence[Row]
    texts: Sequence[tuple[str, ...]] = ()
    columns: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def arity(self) -> int:
        return len(self.rows[0].sentences)

    @property
    def a(self) -> list[Any]:
        return [row.sentences[0] for row in self.rows]

    @property
    def b(self) -> list[Any]:
        return [sentence for row in self.rows for sentence in row.sentences[1:]]

    @property
    def sentences(self) -> list[Any]:
        """All first sentences, then all second ones."""
        return self.a + self.b

    @property
    def targets(self) -> list[Any]:
        return [row.target for row in self.rows]

    @cached_property
    def fingerprint(self) -> str:
        """Of the graphs and targets."""
        graphs = dict.fromkeys(self.sentences)
        number = {graph: j for j, graph in enumerate(graphs)}
        distinct = [(graph.words, graph.edges, graph.brackets) for graph in graphs]
        return digest([distinct, [number[graph] for graph in self.sentences], self.targets])

    def with_sentences(self, change: Callable[[Any], Any]) -> "Examples":
        """Rows in order, and within a row its sentences in order, each changed."""
        rows = [row._replace(sentences=tuple(map(change, row.sentences))) for row in self.rows]
        texts = self.texts or [tuple(map(text_of, row.sentences)) for row in self.rows]
        return replace(self, rows=rows, texts=texts)

    def with_targets(self, targets: Iterable[Any]) -> "Examples":
        rows = [row._replace(target=y) for row, y in zip(self.rows, targets, strict=True)]
        return replace(self, rows=rows)


class Splits(NamedTuple):
    train: Examples
    dev: Examples
    test: Examples
    """It may be empty."""


def text_of(sentence: Any) -> str:
    """A sentence on one line, with single spaces."""
    return " ".join((sentence if isinstance(sentence, str) else sentence.text).split())


def label_key(label: Any) -> str:
    """``Good``, ``good.`` and their full-width forms are one label, and so are 1 and 1.0."""
    return re.sub(r"(?<=\w)\.0*$", "", unicodedata.normalize("NFKC", str(label)).casefold())


def hold_out(examples: Examples, seed: int, by_label: bool) -> tuple[Examples, Examples]:
    """Split off a tenth as a dev set. Rows with the same sentences stay on one side.

    ``by_label`` takes each label's share, and leaves every label in the training set.
    """
    rows = examples.rows
    twins: dict[frozenset[str], list[int]] = defaultdict(list)
    for j, row in enumerate(rows):
        twins[frozenset(text_of(sentence).lower() for sentence in row.sentences)].append(j)
    groups = list(twins.values())
    groups = [groups[j] for j in np.random.default_rng(seed).permutation(len(groups))]

    # Each label's groups are spread evenly from 0 to 1, and those nearest to 0 are held out.
    labels = [row.target if by_label else None for row in rows]
    sizes, positions = Counter(labels[group[0]] for group in groups), []
    seen: Counter[Any] = Counter()
    for label in (labels[group[0]] for group in groups):
        positions.append((seen[label] + 0.5) / sizes[label])
        seen[label] += 1
    left, held = Counter(labels), set[int]()
    for j in np.argsort(positions, kind="stable").tolist():
        if len(held) >= max(2, round(HELD_OUT * len(rows))):
            break
        taken = Counter(labels[k] for k in groups[j])
        if all(2 * n <= left[label] for label, n in taken.items()):
            left.subtract(taken)
            held.update(groups[j])
    if not held:
        raise InputError(
            f"none of the {len(rows)} training examples can be held out: give more, or --dev"
        )
    train = [row for j, row in enumerate(rows) if j not in held]
    return replace(examples, rows=train), replace(examples, rows=[rows[j] for j in sorted(held)])
