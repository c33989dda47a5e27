"""All that a model is, apart from its weights."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rlstm.training.settings import Recipe
from rlstm.training.targets import Target

ARITY = {"single": 1, "projection": 1, "symmetric": 2, "ordered": 2}
"""The kinds of head, and how many sentences each takes."""


@dataclass(frozen=True)
class Blueprint:
    task: str
    recipe: Recipe
    head: str
    target: Target
    parser: Mapping[str, Any]
    """Where the trees came from."""
    vectors: Mapping[str, Any]
    """The identity and width of the full table of word vectors."""
    columns: tuple[str, ...]
    """Their names in the training file, if it had a header."""
    relations: tuple[str, ...]
    relation_counts: tuple[int, ...]
    """How often each occurs in the training set. Format 1 lacks them."""
    words: tuple[str, ...]
    """Those of the training set, whose vectors the model holds."""
    word_counts: tuple[int, ...] = ()
    """If the model looks at every word: in how many training sentences each is, in any case."""
    second_classes: int = 0
    """The head's further outputs, which only a second loss uses."""

    @property
    def arity(self) -> int:
        return ARITY[self.head]

    def rarity(self, word: str) -> float:
        """Its inverse document frequency, from near 0 for the commonest word to 1 for a new one."""
        return self._rarities.get(word.lower(), 1.0)

    @cached_property
    def _rarities(self) -> dict[str, float]:
        most = math.log(2 * max(self.word_counts) + 1)
        counted = zip(self.words, self.word_counts, strict=True)
        return {word.lower(): 1 - math.log(count + 1) / most for word, count in counted}
