"""The training loop."""

import math
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np

from rlstm.backend import NUMPY, Array, Backend
from rlstm.data.examples import Examples
from rlstm.errors import InputError
from rlstm.gpu.replay import Replays
from rlstm.layers.average import MovingAverage
from rlstm.network.losses import l2_loss
from rlstm.network.optimisers import OPTIMISERS
from rlstm.network.parameters import Parameter
from rlstm.progress import bar, log
from rlstm.structure.shapes import Words
from rlstm.training.batches import Prepared
from rlstm.training.objective import Objective
from rlstm.training.predictor import Predictor
from rlstm.training.settings import Recipe
from rlstm.training.task import Task

_PREDICTION_BATCH = 128  # examples


class Diverged(InputError):
    """The loss or the weights stopped being numbers."""


@dataclass(frozen=True)
class Epoch:
    epoch: int
    loss: float
    """The mean over the training examples and their labelled phrases, without the L2 term."""
    train_seconds: float
    dev: dict[str, float]


class Trainer:
    """A new model for a task, and the state of its training.

    Attributes:
        learned: the arrays that training changes: θ, and the word vectors if they are tuned.
        optimisers: one for each of those.
        kept: their copies from the best epoch so far.
    """

    def __init__(self, task: Task, recipe: Recipe, backend: Backend = NUMPY) -> None:
        task, recipe = task.for_recipe(recipe), recipe.sized(len(task.splits.train))
        self.task, self.recipe, self.backend = task, recipe, backend
        self.rng = np.random.default_rng(recipe.seed)
        blueprint = task.blueprint(recipe)
        self.model = Predictor(blueprint, task.vectors.table(blueprint.words), backend, self.rng)
        self.theta = self.model.theta
        self.optimisers = [OPTIMISERS[recipe.optimiser](self.theta, recipe.lr)]
        if recipe.word_lr:
            words = Parameter(self.model.embedding.values, "x")
            self.optimisers.append(OPTIMISERS[recipe.word_optimiser](words, recipe.word_lr))
        self.learned = [optimiser.theta.value for optimiser in self.optimisers]
        self.kept = [array.copy() for array in self.learned]
        train = Examples([*task.splits.train.rows, *task.extra])
        self.train, self.dev = self.prepare(train, task.phrases), self.prepare(task.splits.dev)
        self._objective = Objective(task, recipe, train, self.train.forest, backend)
        steps = recipe.average * len(task.splits.train) / recipe.batch_size
        self.average = MovingAverage(self.theta, steps) if recipe.average else None
        self.epochs: list[Epoch] = []
        self._replays = Replays(self.model.parts.values(), backend)

    def prepare(self, examples: Examples, wanted: Container[Words] = ()) -> Prepared:
        lookup = self.task.vectors.table
        return Prepared(self.model, examples.sentences, examples.arity, lookup, wanted)

    @contextmanager
    def _computing(self) -> Iterator[None]:
        # ``fit`` reports overflow once, instead of a warning from every line that meets it.
        with self.backend.tuned(self.recipe.batch_size, self.recipe.dim), np.errstate(all="ignore"):
            yield

    def backpropagate(
        self, rows: Array, rng: np.random.Generator | None
    ) -> tuple[Array, Array, Array | None]:
        """Add these examples' gradient to θ's. Returns their mean loss, their words, and dx."""
        batch = self.train.batch(rows)
        targets, count = self._objective.of(rows)
        loss, backprop = self.model.loss(batch, targets, rng)
        # A sentence's loss is the sum of its phrases'.
        return loss, batch.rows, backprop(count / len(rows))

    def step(self, rows: Array) -> Array:
        """Learn from these training examples, and return their mean loss."""
        l2_loss(self.theta, self.recipe.l2)
        loss, words, dx = self.backpropagate(rows, self.rng)
        self.optimisers[0].step()
        if self.average:
            self.average.update(self.optimisers[0].steps)
        if dx is not None:
            self.model.embedding.tune(words, dx, self.optimisers[1])
        return loss

    def train_on(self, batches: list[Array]) -> float:
        """A step for each batch. Returns the mean loss."""
        with self._computing(), self._replays.in_use(), self.average or nullcontext():
            steps = bar(batches, brief=True, unit=" batches")
            return float(sum(self.step(rows) * len(rows) for rows in steps)) / sum(
                map(len, batches)
            )

    def train_epoch(self) -> float:
        """The training examples and some extra ones, in a new order. Returns the mean loss."""
        rows, extra = np.arange(n := len(self.task.splits.train)), len(self.task.extra)
        if extra:
            rows = np.r_[rows, n + self.rng.permutation(extra)[: round(self.recipe.extra * n)]]
        return self.train_on(_cut(self.rng.permutation(rows), self.recipe.batch_size))

    def probabilities(self, examples: Prepared) -> Array:
        """Each example's distribution over the classes, or a definition's vector, on the host."""
        batches = _cut(np.arange(len(examples)), _PREDICTION_BATCH)
        with self._computing():
            parts = [self.model.outputs(examples.batch(rows)) for rows in batches]
        return self.backend.to_host(self.backend.xp.concatenate(parts))

    @property
    def best(self) -> Epoch:
        """The epoch with the best dev score; of several, the last."""
        if not self.task.dev_decides:
            return self.epochs[-1]
        metric = self.task.target.chief_metric
        defined = [epoch for epoch in self.epochs[::-1] if not math.isnan(epoch.dev[metric])]
        return max(defined, key=lambda epoch: epoch.dev[metric], default=self.epochs[-1])

    def fit(self, after_epoch: Callable[[Epoch], None] = lambda epoch: None) -> None:
        """Train up to the recipe's epochs, and leave the model with the best one's weights."""
        target, xp = self.task.target, self.backend.xp
        for number in range(len(self.epochs) + 1, self.recipe.epochs + 1):
            start = time.perf_counter()
            loss = self.train_epoch()
            seconds = time.perf_counter() - start
            p = self.probabilities(self.dev)
            weights_finite = all(xp.isfinite(array).all() for array in self.learned)
            if not (math.isfinite(loss) and weights_finite and np.isfinite(p).all()):
                raise Diverged(
                    f"training stopped in epoch {number}: the loss or the weights turned NaN or "
                    f"infinite. Try a smaller --lr than {self.recipe.lr:g}"
                )
            dev = target.measure(p, self.task.splits.dev.targets)
            self.epochs.append(epoch := Epoch(number, loss, seconds, dev))
            is_best = epoch is self.best
            if is_best:
                self.kept = [array.copy() for array in self.learned]
            log.info(
                f"epoch {number:2}/{self.recipe.epochs}  loss {loss:.4f}  dev "
                + "  ".join(f"{name} {shown(name, value)}" for name, value in dev.items())
                + f"  {seconds:.2f} s{'  *' if is_best else ''}"
            )
            after_epoch(epoch)
        for array, kept in zip(self.learned, self.kept, strict=True):
            array[...] = kept


def shown(metric: str, value: float | None) -> str:
    digits = 0 if metric == "median_rank" else 4
    return "-" if value is None or math.isnan(value) else f"{value:.{digits}f}"


def _cut(rows: Array, size: int) -> list[Array]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
