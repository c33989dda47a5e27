"""The two kinds of target, scores and labels: how each is learned, predicted and measured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

import numpy as np

from rlstm.backend import Array
from rlstm.network.losses import expected_score, kl_loss, nll_loss, target_distribution


@dataclass(frozen=True)
class Scores:
    """Real numbers from ``low`` to ``high``, learned as a distribution over K even steps."""

    low: float
    high: float
    K: int = 5
    kind: str = field(default="scores", init=False)
    chief_metric: ClassVar[str] = "pearson"
    loss = staticmethod(kl_loss)

    def encode(self, scores: Sequence[float]) -> Array:
        y = 1 + (np.asarray(scores) - self.low) / (self.high - self.low) * (self.K - 1)
        return target_distribution(y, self.K).astype(np.float32)

    def decode(self, p: Array) -> list[Any]:
        scores = self.low + (expected_score(p) - 1) / (self.K - 1) * (self.high - self.low)
        return scores.clip(self.low, self.high).tolist()

    def metrics(self, predicted: Sequence[float], true: Sequence[float]) -> dict[str, float]:
        x, y = np.asarray(predicted), np.asarray(true)
        return {
            "pearson": _correlation(x, y),
            "spearman": _correlation(_ranks(x), _ranks(y)),
            "mse": float(np.mean((x - y) ** 2)),
        }


@dataclass(frozen=True)
class Labels:
    """One of several names."""

    names: tuple[str, ...]
    kind: str = field(default="labels", init=False)
    chief_metric: ClassVar[str] = "accuracy"
    loss = staticmethod(nll_loss)

    @property
    def K(self) -> int:
        return len(self.names)

    def encode(self, labels: Sequence[str]) -> Array:
        return np.array([self.names.index(label) for label in labels])

    def decode(self, p: Array) -> list[Any]:
        return [self.names[k] for k in p.argmax(axis=1)]

    def metrics(self, predicted: Sequence[str], true: Sequence[str]) -> dict[str, float]:
        return {"accuracy": sum(x == y for x, y in zip(predicted, true, strict=True)) / len(true)}


Target: TypeAlias = Scores | Labels


# scipy.stats has both of these, but importing it takes as long as two epochs.
def _correlation(x: Array, y: Array) -> float:
    """Pearson's r, which is undefined if either side is constant."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else math.nan


def _ranks(x: Array) -> Array:
    """Ties share the mean of their ranks."""
    _, which, counts = np.unique(x, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[which]
