"""All that a model is, apart from its weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rlstm.training.recipes import Recipe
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

    @property
    def arity(self) -> int:
        return ARITY[self.head]
