"""Ranks an encoded corpus against queries."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple, Protocol

import numpy as np

from rlstm.backend import Array
from rlstm.data.examples import Examples, Row
from rlstm.errors import InputError
from rlstm.network.losses import softmax
from rlstm.training.predictor import Predictor
from rlstm.training.targets import Labels

_BLOCK = 2_048  # sentences
_SHORTLIST = 100  # at least


class Reader(Protocol):
    """What an index needs of a model."""

    predictor: Predictor

    def encode_rows(self, rows: Iterable[Row]) -> Array: ...

    def outputs(self, rows: Iterable[Row]) -> Array: ...


class _Found(NamedTuple):
    sentence: Any
    score: float


class Hit(_Found):
    """A (sentence, score) pair. ``row`` is the sentence's index in the corpus."""

    row: int


class Index:
    """A corpus, which is encoded at the first search unless its ``vectors`` are given."""

    def __init__(self, model: Reader, rows: Sequence[Row], vectors: Array | None = None) -> None:
        if not rows:
            raise InputError("the corpus is empty")
        self._model, self._predictor, self._rows = model, model.predictor, rows
        self._vectors = vectors

    def holds(self, rows: Sequence[Row]) -> bool:
        return len(rows) == len(self._rows) and all(
            a is b or (isinstance(a, str) and isinstance(b, str) and a == b)
            for (_, (a,), _), (_, (b,), _) in zip(rows, self._rows, strict=True)
        )

    def search(self, queries: Sequence[Row], top_k: int, label: Any = None) -> list[list[Hit]]:
        """Each query's best sentences. Of equals, the earlier comes first."""
        if not isinstance(top_k, Integral) or top_k < 1:
            raise InputError(f"top_k must be 1 or more, not {top_k!r}")
        k, found = self._class_of(label), []
        for query, scores in zip(queries, self.scores(queries, label), strict=True):
            rows = np.arange(len(scores))
            if self._predictor.members[0].aligner:  # The vectors only draw up a shortlist.
                rows = np.sort(_best(scores, max(_SHORTLIST, 4 * top_k)))
                pairs = (query.sentences + self._rows[row].sentences for row in rows)
                scores = self._of(self._model.outputs(Row(query.place, pair) for pair in pairs), k)
            found.append([self._hit(int(rows[j]), float(scores[j])) for j in _best(scores, top_k)])
        return found

    def scores(self, queries: Sequence[Row], label: Any = None) -> Iterator[Array]:
        """For each query, every sentence's score by the two vectors."""
        k = self._class_of(label)
        return (self._scores(h[None], k) for h in self._model.encode_rows(queries))

    def label(self, label: Any = None) -> Any:
        """For a classifier of pairs, the label by whose probability ``search`` ranks."""
        k, target = self._class_of(label), self._predictor.blueprint.target
        return target.names[k] if k is not None and isinstance(target, Labels) else None

    @property
    def vectors(self) -> Array:
        if self._vectors is None:
            self._vectors = self._model.encode_rows(self._rows)
        return self._vectors

    def _class_of(self, label: Any) -> int | None:
        """The label's number. By default, that of the label for a sentence paired with itself."""
        blueprint = self._predictor.blueprint
        if blueprint.arity != 2 or not isinstance(blueprint.target, Labels):
            if label is not None:
                raise InputError("a label to rank by is only for a classifier of pairs")
            return None
        if label is None:
            some = self.vectors[:_BLOCK]
            return int(self._compare(some, some).mean(axis=0).argmax())
        named = blueprint.target.checked(Examples([Row("search", (), label)]))
        return int(blueprint.target.encode(named.targets)[0])

    def _scores(self, h: Array, k: int | None) -> Array:
        blueprint, vectors = self._predictor.blueprint, self.vectors
        if blueprint.arity == 1:
            return cosine(h, vectors)
        blocks = (vectors[start : start + _BLOCK] for start in range(0, len(vectors), _BLOCK))
        return self._of(np.concatenate([self._compare(h, block) for block in blocks]), k)

    def _of(self, p: Array, k: int | None) -> Array:
        return np.array(self._predictor.blueprint.target.decode(p)) if k is None else p[:, k]

    def _compare(self, h_l: Array, h_r: Array) -> Array:
        backend = self._predictor.backend
        return backend.to_host(
            softmax(self._predictor.compare(*map(backend.xp.asarray, (h_l, h_r))))
        )

    def _hit(self, row: int, score: float) -> Hit:
        hit = Hit(self._rows[row].sentences[0], score)
        hit.row = row
        return hit


def _best(scores: Array, n: int) -> Array:
    """The places of the n highest, in that order."""
    cut = np.partition(scores, -n)[-n] if n < len(scores) else -np.inf
    best = np.flatnonzero(scores >= cut)
    return best[np.argsort(-scores[best], kind="stable")][:n]


def cosine(a: Array, b: Array) -> Array:
    """Of each row of a with the same row of b; a may be a single row. It is 0 for a zero vector."""
    ab, aa, bb = (np.einsum("...j,...j", x, y) for x, y in ((a, b), (a, a), (b, b)))
    return ab / np.maximum(np.sqrt(aa * bb), 1e-30)
