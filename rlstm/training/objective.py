"""What the head's outputs should be for each training sentence or phrase, and the loss if not."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from rlstm.backend import Array, Backend
from rlstm.data.examples import Examples
from rlstm.network.cosine import VECTOR_LOSSES
from rlstm.structure.forest import Forest
from rlstm.training.headwords import Headwords
from rlstm.training.predictor import Compare
from rlstm.training.settings import Recipe
from rlstm.training.task import Task


class Objective:
    def __init__(
        self, task: Task, recipe: Recipe, train: Examples, forest: Forest, backend: Backend
    ) -> None:
        self._task, self._weight, self._forest, self._xp = (
            task,
            recipe.second_loss,
            forest,
            backend.xp,
        )
        target = task.target
        self._loss = VECTOR_LOSSES[recipe.loss] if isinstance(target, Headwords) else target.loss
        self._first = self._by_vector(train.targets, task.phrases)
        if task.second:
            answers = task.second.answers
            self._second = self._by_vector([answers[row.place] for row in train.rows], answers)

    def _by_vector(self, of_rows: Sequence[Any], of_phrases: Mapping[Any, Any]) -> Array:
        """A sentence's target, and then its phrases'."""
        by_sentence = zip(of_rows, self._forest.phrases, strict=False)
        targets = ((y, *map(of_phrases.get, phrases[1:])) for y, phrases in by_sentence)
        return np.fromiter(chain.from_iterable(targets), object)

    def of(self, rows: Array) -> tuple[Compare, int]:
        """For these examples: from outputs to the mean loss and its gradient; and how many."""
        vectors, xp = self._forest.vectors(rows), self._xp
        target, second = self._task.target, self._task.second
        wanted = xp.asarray(target.encode(self._first[vectors]))
        if not second:
            return lambda y: self._loss(y, wanted), len(vectors)
        also = xp.asarray(second.target.encode(self._second[vectors]))

        def both(y: Array) -> tuple[Array, Array]:
            loss, dy = self._loss(y[:, : target.K], wanted)
            other, dy_other = second.target.loss(y[:, target.K :], also)
            return loss + self._weight * other, xp.concatenate([dy, self._weight * dy_other], 1)

        return both, len(vectors)
