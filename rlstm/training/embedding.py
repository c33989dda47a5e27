"""The word vectors that a model holds, and how a batch reads and tunes them."""

from collections.abc import Callable, Sequence

import numpy as np

from rlstm.backend import Array, backend_of
from rlstm.network.optimisers import Optimiser
from rlstm.structure.schedule import Groups

type Lookup = Callable[[Sequence[str]], Array]
"""Gives the pretrained vectors of words that training did not see."""


class Embedding:
    """The vectors of the training words, on the backend."""

    def __init__(self, words: Sequence[str], values: Array, tuned: bool) -> None:
        self.values, self.tuned, self.backend = values, tuned, backend_of(values)
        self._rows = {word: row for row, word in enumerate(words)}

    def find(self, words: Sequence[str], lookup: Lookup) -> tuple[Array, Array | None]:
        """Each word's row, and a table of the unseen words, whose rows count on from the last."""
        own, unseen, rows = self._rows, dict[str, int](), []
        for word in words:
            row = own.get(word)
            if row is None and self.tuned:  # A tuned vector is worth more than the right case.
                row = own.get(word.lower())
            rows.append(unseen.setdefault(word, len(own) + len(unseen)) if row is None else row)
        if not unseen:
            return np.array(rows), None
        table = lookup(list(unseen))
        copies = self.values.shape[1] // table.shape[1]  # one for each member that tunes its own
        return np.array(rows), self.backend.xp.asarray(np.tile(table, copies))

    def read(self, rows: Array, unseen: Array | None) -> Array:
        """x, for some of the rows that ``find`` gave."""
        n = len(self.values)
        if unseen is None:
            return self.values.take(self.backend.xp.asarray(rows), axis=0)
        new = np.flatnonzero(rows >= n)
        own, where, which = self.backend.upload(np.minimum(rows, n - 1), new, rows[new] - n)
        x = self.values.take(own, axis=0)
        x[where] = unseen.take(which, axis=0)
        return x

    def tune(self, rows: Array, dx: Array, optimiser: Optimiser) -> None:
        """A sparse update: only the rows that were read. A row read twice gets the sum."""
        distinct, group = self.backend.upload(*np.unique(rows, return_inverse=True))
        optimiser.step_rows(distinct, Groups(group, len(distinct), self.backend).sum(dx))
