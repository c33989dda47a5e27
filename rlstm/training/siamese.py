"""The whole network for pairs (section 5.1): one encoder for both sentences, then the head."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlstm.backend import Array, Backend, xp_of
from rlstm.data.pairs import Pairs
from rlstm.data.vectors import WordVectors
from rlstm.network.encoder import TreeLSTM
from rlstm.network.heads import RelatednessHead
from rlstm.network.parameters import Layer
from rlstm.structure.forest import Forest
from rlstm.structure.graph import Tree
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Schedule
from rlstm.training.recipes import Recipe
from rlstm.training.tasks import Task


class Batch(NamedTuple):
    """The first sentences of B pairs, then the second ones."""

    schedule: Schedule
    x: Array


class PreparedPairs:
    """Pairs with their subtrees shared and their word vectors on the backend."""

    def __init__(
        self, pairs: Pairs[Tree], vectors: WordVectors, relations: Relations, backend: Backend
    ) -> None:
        self.pairs, self.backend = pairs, backend
        self.forest = Forest(pairs.sentences, relations, share=True)
        self.table = backend.xp.asarray(vectors.table(self.forest.words))

    def __len__(self) -> int:
        return len(self.pairs)

    def batch(self, rows: Array) -> Batch:
        schedule, words = self.forest.batch(np.concatenate([rows, rows + len(self)]), self.backend)
        return Batch(schedule, self.table.take(self.backend.xp.asarray(words), axis=0))


class Siamese(Layer):
    def __init__(self, task: Task, recipe: Recipe, rng: np.random.Generator) -> None:
        typed = recipe.model == "typed"
        relations = Relations.found_in(task.splits.train.sentences) if typed else None
        n, d = task.vectors.width, recipe.dim
        # Separate streams, so that typed and untyped models of one seed otherwise start alike.
        for_encoder, for_head = rng.spawn(2)
        self.encoder = TreeLSTM(n, d, for_encoder, relations, recipe.g, recipe.relation_spread)
        self.head = RelatednessHead(
            d, recipe.hidden, task.target.K, for_head, recipe.squash, recipe.dropout
        )

    def forward(
        self, batch: Batch, rng: np.random.Generator | None = None
    ) -> tuple[Array, Callable[[Array], None]]:
        """The logits (B, K). ``rng`` turns dropout on."""
        h, back_encoder = self.encoder.forward(batch.schedule, batch.x)
        B = len(h) // 2
        logits, back_head = self.head.forward(h[:B], h[B:], rng)

        def backprop(dlogits: Array) -> None:
            back_encoder(xp_of(h).concatenate(back_head(dlogits)), need_dx=False)

        return logits, backprop
