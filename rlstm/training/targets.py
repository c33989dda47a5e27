"""Scores and labels as targets: how each is learned, predicted and measured."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from rlstm.backend import Array
from rlstm.data.examples import Examples, label_key
from rlstm.errors import InputError
from rlstm.network.losses import expected_score, kl_loss, nll_loss, target_distribution
from rlstm.training.headwords import Headwords

MAX_LABELS = 10_000


@dataclass(frozen=True)
class Scores:
    """Real numbers from ``low`` to ``high``, learned as a distribution over K even steps."""

    low: float
    high: float
    K: int = 5
    kind: str = field(default="scores", init=False)
    chief_metric: ClassVar[str] = "pearson"
    loss = staticmethod(kl_loss)

    @classmethod
    def spanning(cls, training: Examples) -> "Scores":
        scores = cls(0, 1).checked(training).targets
        if not 0 < max(scores) - min(scores) < 1e100:
            raise InputError(
                f"the training scores run from {min(scores):g} to {max(scores):g}, "
                "which cannot be learned"
            )
        return cls(min(scores), max(scores))

    @property
    def answers(self) -> int:
        return self.K

    def checked(self, examples: Examples) -> Examples:
        for place, _, score in examples.rows:
            if not isinstance(score, Real) or not math.isfinite(score):
                raise InputError(f"{place}: the score {score!r:.60} is not a number")
        return examples.with_targets(map(float, examples.targets))

    def trivial(self, training: Sequence[float]) -> float:
        """The best answer that ignores the text."""
        return float(np.mean(training))

    def encode(self, scores: Sequence[Any] | Array) -> Array:
        y = 1 + (np.asarray(scores, float) - self.low) / (self.high - self.low) * (self.K - 1)
        return target_distribution(y, self.K).astype(np.float32)

    def decode(self, p: Array) -> list[Any]:
        scores = self.low + (expected_score(p) - 1) / (self.K - 1) * (self.high - self.low)
        return scores.clip(self.low, self.high).tolist()

    def measure(self, p: Array, true: Sequence[float]) -> dict[str, float]:
        return self.metrics(self.decode(p), true)

    def metrics(self, predicted: Sequence[float], true: Sequence[float]) -> dict[str, float]:
        x, y = np.asarray(predicted), np.asarray(true)
        return {
            "pearson": pearson(x, y),
            "spearman": spearman(x, y),
            "mse": float(np.mean((x - y) ** 2)),
        }


@dataclass(frozen=True)
class Labels:
    """One of several names: strings or, from Python, also numbers or booleans."""

    names: tuple[Any, ...]
    unsaid: tuple[str, ...] = ()
    """Further classes, which are learned from phrases but never predicted."""
    kind: str = field(default="labels", init=False)
    chief_metric: ClassVar[str] = "accuracy"
    loss = staticmethod(nll_loss)

    @property
    def K(self) -> int:
        return len(self.names) + len(self.unsaid)

    @property
    def answers(self) -> int:
        """How many of the K classes a prediction chooses among."""
        return len(self.names)

    @classmethod
    def found_in(cls, training: Examples) -> "Labels":
        for place, _, label in training.rows:
            if not isinstance(label, str | Real) or label != label or not str(label).strip():
                raise InputError(f"{place}: the label {label!r:.60} is missing, or not a name")
        names = set(training.targets)
        if len({isinstance(name, str) for name in names}) > 1:
            raise InputError("some labels are strings and some are numbers: give one kind")
        if not 2 <= len(names) <= min(MAX_LABELS, max(20, 0.8 * len(training))):
            raise InputError(
                f"the {len(training):,} training examples have {len(names):,} different labels, "
                f"such as {training.targets[0]!r:.60}. A classifier needs 2 to {MAX_LABELS:,} "
                "labels, which recur"
            )
        return cls(tuple(sorted(names)))

    def checked(self, examples: Examples) -> Examples:
        """The examples with their labels spelt as in training."""
        spelling = {label_key(name): name for name in self.names}
        spelling |= {name: name for name in self.names}
        labels = []
        for place, _, label in examples.rows:
            exact = isinstance(label, str | Real) and label in spelling
            if (key := label if exact else label_key(label)) not in spelling:
                raise InputError(
                    f"{place}: the label {label!r:.60} is not among those of the training set: "
                    f"{', '.join(map(repr, self.names)):.300}"
                )
            labels.append(spelling[key])
        return examples.with_targets(labels)

    def trivial(self, training: Sequence[Any]) -> Any:
        """The best answer that ignores the text."""
        return Counter(training).most_common(1)[0][0]

    def encode(self, labels: Sequence[Any] | Array) -> Array:
        return np.fromiter(map(self._numbers.__getitem__, labels), np.intp)

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {name: k for k, name in enumerate(self.names + self.unsaid)}

    def decode(self, p: Array) -> list[Any]:
        return [self.names[k] for k in p.argmax(axis=1)]

    def measure(self, p: Array, true: Sequence[str]) -> dict[str, float]:
        return self.metrics(self.decode(p), true)

    def metrics(self, predicted: Sequence[str], true: Sequence[str]) -> dict[str, float]:
        return {"accuracy": sum(x == y for x, y in zip(predicted, true, strict=True)) / len(true)}


type Target = Scores | Labels | Headwords


# scipy.stats has both of these, but importing it takes as long as two epochs.
def pearson(x: Array, y: Array) -> float:
    """Pearson's r, which is undefined if either side is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if len(x) and np.ptp(x) and np.ptp(y) else math.nan


def spearman(x: Array, y: Array) -> float:
    return pearson(_ranks(x), _ranks(y))


def _ranks(x: Array) -> Array:
    """Ties share the mean of their ranks."""
    _, which, counts = np.unique(x, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[which]
