"""The target of a dictionary: the vector of the word that is defined."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from rlstm.backend import Array
from rlstm.data.examples import Examples
from rlstm.data.vectors import WordVectors
from rlstm.errors import InputError
from rlstm.network.cosine import unit
from rlstm.progress import log

_BLOCK = 256  # definitions, each compared with every word
_BETWEEN_WORDS = re.compile(r"[\s_/(),-]+")


@dataclass(frozen=True, eq=False)
class Headwords:
    """The words that a reverse dictionary chooses among. Letter case does not tell them apart."""

    names: tuple[str, ...] = ()
    vectors: Array = field(default_factory=lambda: np.zeros((0, 0), np.float32), repr=False)
    """A row of length 1 for each."""
    kind: str = field(default="headwords", init=False)
    chief_metric: ClassVar[str] = "mrr"

    @property
    def K(self) -> int:
        return self.vectors.shape[1]

    answers = K

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key(name): k for k, name in enumerate(self.names)}

    def extended(self, examples: Examples, find: Callable[[list[str]], WordVectors]) -> "Headwords":
        """With those of the examples' words that have a vector. A phrase has its words' mean."""
        new: dict[str, str] = {}
        for place, _, word in examples.rows:
            if not isinstance(word, str) or not word.strip():
                raise InputError(f"{place}: the headword {word!r:.60} is missing, or not text")
            if key(word) not in self._numbers and (key(word) not in new or word.islower()):
                new[key(word)] = " ".join(word.split())
        table = find([part for word in new.values() for part in (word, *_parts(word))])
        parts = {word: [word] if table.has(word) else _parts(word) for word in new.values()}
        names = [word for word, own in parts.items() if own and all(map(table.has, own))]
        if not names:
            return self
        # Only the direction counts, so a sum does for a mean.
        vectors = np.array([sum(map(table.vector, parts[name])) for name in names], np.float32)
        old = self.vectors.reshape(-1, vectors.shape[1])
        return Headwords((*self.names, *names), np.concatenate([old, unit(vectors)[0]]))

    def checked(self, examples: Examples) -> Examples:
        """The entries that can be used, with one spelling for each word. The rest are reported."""
        rows = [row for row in examples.rows if key(row.target) in self._numbers]
        if unusable := [row for row in examples.rows if key(row.target) not in self._numbers]:
            shown = "; ".join(f"{row.target!r:.40} ({row.place})" for row in unusable[:3])
            problem = (
                f"{len(unusable):,} of {len(examples):,} entries have a headword with no vector"
            )
            if not rows:
                raise InputError(f"{problem}, such as {shown}. Choose --vectors that have them")
            log.warning("%s and are left out, such as %s", problem, shown)
        spelt = (self.names[self._numbers[key(row.target)]] for row in rows)
        return replace(examples, rows=rows).with_targets(spelt)

    def trivial(self, training: Sequence[str]) -> Array:
        """The best answer that ignores the text."""
        return np.bincount(self._rows(training), minlength=len(self.names)) @ self.vectors

    def encode(self, words: Iterable[str]) -> Array:
        return self.vectors[self._rows(words)]

    def cosines(self, y: Array) -> Iterator[Array]:
        """For each predicted vector, its cosine with every word."""
        for start in range(0, len(y), _BLOCK):
            yield from unit(y[start : start + _BLOCK].astype(np.float32))[0] @ self.vectors.T

    def decode(self, y: Array) -> list[Any]:
        return [self.names[cosines.argmax()] for cosines in self.cosines(y)]

    def metrics(self, predicted: Any, true: Sequence[str]) -> dict[str, float]:
        """Of vectors. A word ranks behind all that tie with it."""
        pairs = zip(self.cosines(np.asarray(predicted)), self._rows(true), strict=True)
        own, ranks = np.array([(row[k], (row >= row[k]).sum()) for row, k in pairs]).T
        return {
            "median_rank": float(np.median(ranks)),
            "accuracy_at_10": float(np.mean(ranks <= 10)),
            "accuracy_at_100": float(np.mean(ranks <= 100)),
            "mrr": float(np.mean(1 / ranks)),
            "cosine": float(own.mean()),
        }

    measure = metrics

    def _rows(self, words: Iterable[str]) -> list[int]:
        return [self._numbers[key(word)] for word in words]


def key(word: str) -> str:
    return " ".join(word.lower().split())


def _parts(phrase: str) -> list[str]:
    return list(filter(None, _BETWEEN_WORDS.split(phrase)))
