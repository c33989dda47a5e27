"""Ranks an encoded corpus against queries."""

from collections.abc import Callable, Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from rlstm.backend import Array
from rlstm.data.examples import Examples, Row
from rlstm.errors import InputError
from rlstm.network.losses import softmax
from rlstm.training.predictor import Predictor
from rlstm.training.targets import Labels

_BLOCK = 2_048  # sentences


class _Found(NamedTuple):
    sentence: Any
    score: float


class Hit(_Found):
    """A (sentence, score) pair. ``row`` is the sentence's index in the corpus."""

    row: int


class Index:
    """A corpus, which is encoded at the first search unless its ``vectors`` are given."""

    def __init__(
        self,
        predictor: Predictor,
        rows: Sequence[Row],
        encode: Callable[[Sequence[Row]], Array],
        vectors: Array | None = None,
    ) -> None:
        if not rows:
            raise InputError("the corpus is empty")
        self._predictor, self._rows, self._encode = predictor, rows, encode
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
        found = []
        for scores in self.scores(queries, label):
            cut = np.partition(scores, -top_k)[-top_k] if top_k < len(scores) else -np.inf
            best = np.flatnonzero(scores >= cut)
            best = best[np.argsort(-scores[best], kind="stable")][:top_k]
            found.append([self._hit(row, float(scores[row])) for row in best.tolist()])
        return found

    def scores(self, queries: Sequence[Row], label: Any = None) -> Iterator[Array]:
        """For each query, every sentence's score."""
        k = self._class_of(label)
        return (self._scores(h[None], k) for h in self._encode(queries))

    def label(self, label: Any = None) -> Any:
        """For a classifier of pairs, the label by whose probability ``search`` ranks."""
        k, target = self._class_of(label), self._predictor.blueprint.target
        return target.names[k] if k is not None and isinstance(target, Labels) else None

    @property
    def vectors(self) -> Array:
        if self._vectors is None:
            self._vectors = self._encode(self._rows)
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
        p = np.concatenate([self._compare(h, block) for block in blocks])
        return np.array(blueprint.target.decode(p)) if k is None else p[:, k]

    def _compare(self, h_l: Array, h_r: Array) -> Array:
        backend = self._predictor.backend
        logits, _ = self._predictor.head.forward(backend.xp.asarray(h_l), backend.xp.asarray(h_r))
        return backend.to_host(softmax(logits))

    def _hit(self, row: int, score: float) -> Hit:
        hit = Hit(self._rows[row].sentences[0], score)
        hit.row = row
        return hit


def cosine(a: Array, b: Array) -> Array:
    """Of each row of a with the same row of b; a may be a single row. It is 0 for a zero vector."""
    ab, aa, bb = (np.einsum("...j,...j", x, y) for x, y in ((a, b), (a, a), (b, b)))
    return ab / np.maximum(np.sqrt(aa * bb), 1e-30)
