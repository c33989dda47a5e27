"""What ``speed.py`` times, and how each contender does a turn of it."""

import runpy
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from rlstm import Model, Tree
from rlstm.backend import NUMPY, Backend
from rlstm.data.examples import Splits
from rlstm.model.sources import Sources
from rlstm.structure.nodes import Nodes
from rlstm.training.dictionary import wordnet_task
from rlstm.training.loop import Trainer
from rlstm.training.predictor import Predictor
from rlstm.training.recipes import BEST, RECIPES
from rlstm.training.settings import Recipe
from rlstm.training.targets import Scores
from rlstm.training.task import Task
from rlstm.training.tasks import sick_task, sst_task

Turn = Callable[[], object]

UNSHARED = "rlstm without sharing"
PEER = "pytorch_batched"
OTHER_PEERS = ("pytorch_tree_lstm", "dgl_topological", "dynet_autobatch")


@dataclass(frozen=True)
class Training:
    """An epoch. A turn is so many ``examples`` of it."""

    data: str
    recipe: Recipe
    examples: int
    shared: Path = field(default=Path(__file__).parents[2] / "shared")

    def task(self) -> Task:
        if self.data == "stanford":
            vectors = self.shared / "data" / "glove-sick" / "glove.840B.300d.sick.txt.gz"
            return sick_task(self.shared / "data" / "sick-stanford", vectors=vectors)
        if self.data in SHAPES:
            task = sst_task()
            splits = Splits(*(split.with_sentences(SHAPES[self.data]) for split in task.splits))
            return replace(task, splits=splits, phrases={})
        return {"sick": sick_task, "sst": sst_task, "dict": wordnet_task}[self.data]()

    @property
    def has_given_peers(self) -> bool:
        return self.data == "stanford" and self.recipe == RECIPES["sick"]

    def start(self, contender: str, backend: Backend = NUMPY) -> tuple[Turn, float]:
        """A turn, and how many make the whole work."""
        rng, size = np.random.default_rng(0), self.recipe.batch_size
        if contender in ("rlstm", UNSHARED):
            with patch(
                "rlstm.structure.forest.Nodes", Nodes if contender == "rlstm" else _unshared
            ):
                trainer = Trainer(self.task(), self.recipe, backend)
            train_on, n = trainer.train_on, len(trainer.task.splits.train)
        else:
            step, n = self._peer(contender, "cpu" if backend is NUMPY else "cuda")
            train_on = lambda batches: float(sum(map(step, batches)))  # noqa: E731
        examples = min(n, self.examples)
        cuts = range(size, examples, size)
        return lambda: train_on(np.split(rng.permutation(n)[:examples], cuts)), n / examples

    def _peer(self, name: str, device: str) -> tuple[Callable[[np.ndarray], Any], int]:
        if self.has_given_peers and device == "cpu":
            given = runpy.run_path(str(self.shared / "peers" / "sick_epoch.py"))
            data = given["load"]()
            return given[name](*data), len(data[0])
        task = self.task().for_recipe(self.recipe)
        return self._learner(_untrained(task, self.recipe), task, device).step, len(
            task.splits.train
        )

    def _learner(self, model: Predictor, task: Task, device: str) -> Any:
        from torch_best import BestLearner
        from torch_peer import Learner

        return (BestLearner if self.recipe.name == "best" else Learner)(model, task, device)

    def check(self, device: str = "cpu") -> None:
        """From the same weights, the peer must get rlstm's loss and gradients."""
        trainer, rows = Trainer(self.task(), self.recipe), np.arange(self.recipe.batch_size)
        if self.has_given_peers and device == "cpu":
            from given_peer import check

            return check(trainer, self.shared, rows)
        peer = self._learner(trainer.model, trainer.task, device)
        (theirs := peer.loss(rows, noisy=False)).backward()
        ours = trainer.backpropagate(rows, None)[0] * len(trainer.train.forest.vectors(rows))
        np.testing.assert_allclose(theirs.item(), ours / len(rows), rtol=1e-4)
        gradient = trainer.theta.grad
        np.testing.assert_allclose(peer.gradient(), gradient, atol=1e-4 * abs(gradient).max())


@dataclass(frozen=True)
class Encoding:
    """So many of WordNet's distinct definitions, as trees, with so many ``at_once`` in a call."""

    trees: int
    at_once: int
    shared: Path = Path()
    has_given_peers = False

    def _parts(self, *contenders: str) -> tuple[list[Any], list[Callable[[Any], np.ndarray]]]:
        task = replace(wordnet_task(), head="single", target=Scores(0, 1))
        trees = list(dict.fromkeys(task.splits.train.a))
        trees = (trees * 2)[: self.trees]  # Repeats lie far apart.
        model, encoders = _untrained(task, Recipe()), []
        for name in contenders:
            if name == PEER:
                from torch_peer import Network

                encoders.append(Network(model).encode)
            else:
                encoders.append(Model(model, Sources.of_task(model.blueprint, task.vectors)).encode)
        return [trees[j : j + self.at_once] for j in range(0, len(trees), self.at_once)], encoders

    def start(self, contender: str) -> tuple[Turn, float]:
        calls, (encode,) = self._parts(contender)
        return lambda: list(map(encode, calls)), 1

    def check(self) -> None:
        calls, (ours, theirs) = self._parts("rlstm", PEER)
        np.testing.assert_allclose(theirs(calls[0][:500]), ours(calls[0][:500]), atol=1e-5)


def floor(turn: Turn) -> float:
    """The seconds that rlstm's products with weights would take in a turn, at one core's peak."""
    work = []

    def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        work.append(a.size * b.size / a.shape[-1] / (len(a) if a.ndim == b.ndim == 3 else 1))
        return Backend.product(NUMPY, a, b)

    with patch.object(NUMPY, "product", product):
        turn()
    square, times = np.ones((1_500, 1_500), np.float32), []
    with NUMPY.tuned(1, 1):
        for _ in range(5):
            start = time.perf_counter()
            square @ square
            times.append(time.perf_counter() - start)
    return sum(work) / len(square) ** 3 * min(times)


def _untrained(task: Task, recipe: Recipe) -> Predictor:
    blueprint = task.blueprint(recipe)
    vectors = task.vectors.table(blueprint.words)
    return Predictor(blueprint, vectors, NUMPY, np.random.default_rng(0))


def _unshared(relations: Any, share: bool) -> Nodes:
    return Nodes(relations, False)


SHAPES: dict[str, Callable[[Tree], Tree]] = {
    "trees": lambda tree: tree,
    "chains": lambda tree: Tree.chain(tree.words),
    "stars": lambda tree: Tree(tree.words, [0] + [1] * (len(tree) - 1), tree.relations),
}
"""SST's sentences, with a label only at the root."""

WORKS: dict[str, Any] = {
    "sick": Training("stanford", RECIPES["sick"], 4_500),
    "sst": Training("sst", RECIPES["sst"], 2_000),
    "sst-constituency": Training("sst", replace(RECIPES["sst"], model="constituency"), 1_500),
    "dict": Training("dict", RECIPES["dict"], 4_500),
    "best": Training("sick", replace(BEST["sick"], extra=0), 1_600),
    "lstm": Training("sick", Recipe(model="lstm"), 2_500),
    "encode-1": Encoding(1_000, 1),
    "encode-100000": Encoding(100_000, 100_000),
}
SWEEP: dict[str, Any] = {
    **{f"batch-{n}": Training("trees", Recipe(batch_size=n), m) for n, m in
       [(1, 200), (8, 800), (128, 2_048), (1_024, 4_096)]},
    **{f"dim-{d}": Training("trees", Recipe(dim=d), m) for d, m in
       [(32, 2_000), (512, 500), (1_024, 200)]},
    **{shape: Training(shape, Recipe(), 1_000) for shape in SHAPES},
}  # fmt: skip
