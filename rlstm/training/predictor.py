"""The whole network: word vectors, one encoder for every sentence (section 5.1), and a head."""

from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlstm.backend import Array, Backend
from rlstm.network.cosine import VECTOR_LOSSES, cosine_loss
from rlstm.network.heads import ProjectionHead, RelatednessHead, SentenceHead
from rlstm.network.link import BackwardLink
from rlstm.network.losses import softmax
from rlstm.network.parameters import Layers, pack
from rlstm.structure.forest import Forest
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations
from rlstm.structure.schedule import Schedule
from rlstm.structure.shapes import POSITIONS, Words
from rlstm.training.blueprint import Blueprint
from rlstm.training.embedding import Embedding, Lookup
from rlstm.training.headwords import Headwords
from rlstm.training.models import MODELS, Parts


class Batch(NamedTuple):
    """The first sentences of B examples, then any second ones."""

    schedule: Schedule
    x: Array
    words: Array
    """The embedding's row for each row of x."""


class Prepared:
    """Examples, ready to be cut into batches. ``graphs`` is the first sentences, then any more.

    A single sentence also gives an output for each of its ``wanted`` phrases.
    """

    def __init__(
        self,
        predictor: "Predictor",
        graphs: Sequence[DAG],
        arity: int,
        lookup: Lookup,
        wanted: Container[Words] = (),
    ) -> None:
        self._embedding, self._size = predictor.embedding, len(graphs) // arity
        self._starts = self._size * np.arange(arity)[:, None]
        self.forest = Forest(graphs, predictor.edges, True, predictor.shape, wanted)
        self._rows, self._unseen = self._embedding.find(self.forest.words, lookup)

    def __len__(self) -> int:
        return self._size

    def batch(self, rows: Array) -> Batch:
        schedule, words = self.forest.batch((rows + self._starts).ravel(), self._embedding.backend)
        words = self._rows[words]
        return Batch(schedule, self._embedding.read(words, self._unseen), words)


class Predictor:
    """A network with random weights, on the backend.

    Attributes:
        shape, edges: how its encoder lays a sentence out, and the kinds of edge that it knows.
        width: that of a sentence's vector.
        theta: all its parameters but the word vectors, as one vector.
    """

    def __init__(
        self, blueprint: Blueprint, word_vectors: Array, backend: Backend, rng: np.random.Generator
    ) -> None:
        self.blueprint, self.backend = blueprint, backend
        recipe, K = blueprint.recipe, blueprint.target.K
        tuned = recipe.word_lr > 0 or blueprint.vectors["kind"] == "random"
        self.embedding = Embedding(blueprint.words, backend.xp.asarray(word_vectors), tuned)
        model, n = MODELS[recipe.model], blueprint.vectors["width"]
        kinds = {"relations": blueprint.relations, "positions": POSITIONS, None: ()}[model.edges]
        self.shape, self.edges = model.shape, Relations(kinds)
        self.width = self._d = d = model.states * recipe.dim or n
        # Separate streams, so that typed and untyped models of one seed otherwise start alike.
        for_encoder, for_head = rng.spawn(2)
        self.encoder = model.build(Parts(n, recipe.dim, for_encoder, self.edges, recipe))
        self.head: Any
        if blueprint.head == "single":
            self.head = SentenceHead(d, K, for_head, recipe.dropout)
        elif blueprint.head == "projection":
            self.head, self.width = ProjectionHead(d, K, for_head, recipe.dropout), K
        else:
            ordered = blueprint.head == "ordered"
            self.head = RelatednessHead(
                d, recipe.hidden, K, for_head, recipe.squash, recipe.dropout, ordered
            )
        self.link = BackwardLink(n, d, for_head) if recipe.backward_link else None
        parts = {"encoder": self.encoder, "head": self.head, "link": self.link}
        self.parts = {name: part for name, part in parts.items() if part}
        self.theta = pack(Layers(*self.parts.values()), backend, word_vectors.dtype)

    def arrays(self) -> dict[str, Array]:
        """Views of all weights, by the names under which they are saved."""
        arrays = {"word_vectors": self.embedding.values}
        for part, layer in self.parts.items():
            arrays |= {f"{part}.{symbol}": array for symbol, array in layer.weights().items()}
        return arrays

    def encode(self, batch: Batch) -> Array:
        """A vector for each sentence or phrase."""
        h = self.encoder.forward(batch.schedule, batch.x)[0].reshape(-1, self._d)
        return self.head.forward(h)[0] if self.blueprint.head == "projection" else h

    def outputs(self, batch: Batch) -> Array:
        """Each example's distribution over the answers, or a definition's vector."""
        h, target = self.encode(batch), self.blueprint.target
        if isinstance(target, Headwords):
            return h
        logits, _ = self.head.forward(*h.reshape(self.blueprint.arity, -1, self._d))
        return softmax(logits[:, : target.answers])

    def loss(
        self, batch: Batch, targets: Array, rng: np.random.Generator | None = None
    ) -> tuple[Array, Callable[[float], Array | None]]:
        """The mean loss. ``rng`` turns dropout on.

        ``backprop(weight)`` adds the gradient of weight * loss, and returns dx if words are tuned.
        """
        recipe, target = self.blueprint.recipe, self.blueprint.target
        h, back_encoder = self.encoder.forward(batch.schedule, batch.x)
        y, back_head = self.head.forward(*h.reshape(self.blueprint.arity, -1, self._d), rng)
        compare = VECTOR_LOSSES[recipe.loss] if isinstance(target, Headwords) else target.loss
        loss, dy = compare(y, targets)
        alpha = recipe.backward_link
        if self.link:
            y_leaves, words, back_link = self.link.forward(batch.schedule, h)
            leaf_loss, dy_leaves = cosine_loss(y_leaves, batch.x.take(words, axis=0))
            loss = (1 - alpha) * loss + alpha * leaf_loss

        def backprop(weight: float) -> Array | None:
            dh = self.backend.xp.concatenate(back_head(weight * (1 - alpha) * dy)).reshape(h.shape)
            if self.link:
                dh += back_link(weight * alpha * dy_leaves)
            return back_encoder(dh, need_dx=recipe.word_lr > 0)

        return loss, backprop
