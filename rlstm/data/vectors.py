"""The input x of each word: its pretrained vector, or a fixed random one if it has none."""

import hashlib
import io
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rlstm.backend import Array
from rlstm.data.cache import cached
from rlstm.errors import InputError

UNKNOWN_RANGE = 0.05
RANDOM = {"kind": "random", "name": "random"}
"""The identity of vectors that are learned from scratch: to begin with, every word is unknown."""


class VectorSource(Protocol):
    @property
    def identity(self) -> Mapping[str, str]: ...

    def find_vectors(self, words: Collection[str]) -> dict[str, Array]: ...


@dataclass(frozen=True)
class WordVectors:
    """The part of a table of vectors that a data set needs."""

    known: Mapping[str, Array]
    width: int
    identity: Mapping[str, str]
    folded: bool = False
    """Whether a word is looked up in lower case first."""

    def has(self, word: str) -> bool:
        return word in self.known or word.lower() in self.known

    def table(self, words: Sequence[str]) -> Array:
        """A float32 row for each word."""
        return np.array([self.vector(word) for word in words], np.float32)

    def vector(self, word: str) -> Array:
        for form in (word.lower(), word) if self.folded else (word, word.lower()):
            if form in self.known:
                return self.known[form]
        return UNKNOWN_RANGE * hashed_vector(word.lower(), self.width)


def hashed_vector(word: str, width: int) -> Array:
    """Uniform in ±1, and decided by the word alone: the same in every process and version."""
    noise = hashlib.shake_256(word.encode("utf-8")).digest(4 * width)
    return np.frombuffer(noise, "<i4") / 2**31


def spellings(words: Iterable[str]) -> set[str]:
    """The forms under which these words are looked up."""
    return {form for word in set(words) for form in (word, word.lower())}


def load_vectors(
    source: VectorSource, training: Sequence[str], others: Iterable[str]
) -> WordVectors:
    """The vectors for the words of the training text, which must mostly have one, and others."""
    words = sorted(spellings([*training, *others]))

    def build() -> bytes:
        found, file = source.find_vectors(set(words)), io.BytesIO()
        rows = [row for row, word in enumerate(words) if word in found]
        np.savez(file, rows=rows, table=np.array([found[words[row]] for row in rows], np.float32))
        return file.getvalue()

    with np.load(io.BytesIO(cached("vectors", (source.identity["sha256"], words), build))) as entry:
        rows, table = entry["rows"], entry["table"]
    known = {words[row]: vector for row, vector in zip(rows, table, strict=True)}
    vectors = WordVectors(known, table.shape[-1], source.identity)
    unknown = [word for word in training if not vectors.has(word)]
    if 2 * len(unknown) > len(training):
        raise InputError(
            f"{len(unknown) / len(training):.0%} of the training text's words have no vector in "
            f"{source.identity['name']}, such as {list(dict.fromkeys(unknown))[:5]}. "
            "Choose a --parser and --vectors for its language, or --vectors random"
        )
    return vectors
