"""Pairs of sentences with a target each, and a data set's three splits of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

Sentence = TypeVar("Sentence")


@dataclass(frozen=True)
class Pairs(Generic[Sentence]):
    a: Sequence[Sentence]
    b: Sequence[Sentence]
    targets: Sequence[Any]

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def sentences(self) -> list[Sentence]:
        """All first sentences, then all second ones."""
        return [*self.a, *self.b]


class Splits(NamedTuple, Generic[Sentence]):
    train: Pairs[Sentence]
    dev: Pairs[Sentence]
    test: Pairs[Sentence]
