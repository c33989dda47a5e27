"""The whole network: word vectors, one encoder for every sentence (section 5.1), and a head."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlstm.backend import Array, Backend
from rlstm.layers.alignment import Aligner
from rlstm.layers.pooling import Pooling
from rlstm.network.activations import dropout
from rlstm.network.cosine import cosine_loss
from rlstm.network.heads import ProjectionHead, RelatednessHead, SentenceHead
from rlstm.network.link import BackwardLink
from rlstm.network.losses import softmax
from rlstm.network.parameters import Layers, pack
from rlstm.structure.relations import Relations
from rlstm.structure.shapes import POSITIONS
from rlstm.training.batches import Batch
from rlstm.training.blueprint import Blueprint
from rlstm.training.embedding import Embedding
from rlstm.training.headwords import Headwords
from rlstm.training.models import MODELS, Parts

type Compare = Callable[[Array], tuple[Array, Array]]

_ALIGNER_SHARE = 2 / 3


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
        recipe, K = blueprint.recipe, blueprint.target.K + blueprint.second_classes
        tuned = recipe.word_lr > 0 or blueprint.vectors["kind"] == "random"
        self.embedding = Embedding(blueprint.words, backend.xp.asarray(word_vectors), tuned)
        model, n = MODELS[recipe.model], blueprint.vectors["width"]
        kinds = {"relations": blueprint.relations, "positions": POSITIONS, None: ()}[model.edges]
        self.shape, self.edges = model.shape, Relations(kinds)
        # Separate streams, so that typed and untyped models of one seed otherwise start alike.
        for_encoder, for_head = rng.spawn(2)
        self.encoder = model.build(Parts(n, recipe.dim, for_encoder, self.edges, recipe))
        self._d = d = model.states * recipe.dim or n
        self.pooling = Pooling(d, n) if recipe.pool == "on" else None
        self.width = w = self.pooling.width if self.pooling else d
        self.head: Any
        ordered = blueprint.head == "ordered"
        if blueprint.head == "single":
            self.head = SentenceHead(w, K, for_head, recipe.dropout)
        elif blueprint.head == "projection":
            self.head, self.width = ProjectionHead(w, K, for_head, recipe.dropout), K
            if self.pooling and n == K:
                self.pooling.pass_mean(self.head.linear.output)
        else:
            self.head = RelatednessHead(
                w, recipe.hidden, K, for_head, recipe.squash, recipe.dropout, ordered
            )
        self.link = BackwardLink(n, d, for_head) if recipe.backward_link else None
        self.aligner = None
        if recipe.align and blueprint.arity == 2:
            self.aligner = Aligner(d, recipe.align, K, for_head, recipe.dropout, ordered)
        names = "encoder", "pooling", "head", "link", "aligner"
        self.parts = {name: part for name in names if (part := getattr(self, name))}
        self.theta = pack(Layers(*self.parts.values()), backend, word_vectors.dtype)

    @property
    def members(self) -> Sequence["Predictor"]:
        """The networks that it consists of: itself, unless it is an ensemble."""
        return [self]

    def arrays(self) -> dict[str, Array]:
        """Views of all weights, by the names under which they are saved."""
        arrays = {"word_vectors": self.embedding.values}
        for part, layer in self.parts.items():
            arrays |= {f"{part}.{symbol}": array for symbol, array in layer.weights().items()}
        return arrays

    def encode(self, batch: Batch) -> Array:
        """A vector for each sentence or phrase."""
        vectors = self._read(batch)[0]
        return self.head.forward(vectors)[0] if self.blueprint.head == "projection" else vectors

    def compare(self, *vectors: Array) -> Array:
        """The logits, from nothing but the vectors of the first sentences and any second ones."""
        return self.head.forward(*vectors)[0][:, : self.blueprint.target.K]

    def logits(self, batch: Batch) -> Array:
        """With an aligner, a blend of its logits and the head's."""
        vectors, h, _ = self._read(batch)
        logits = self.compare(*self._by_side(vectors))
        if not self.aligner:
            return logits
        aligned = self.aligner.forward(batch.words, h, batch.x)[0][:, : logits.shape[1]]
        return logits + _ALIGNER_SHARE * (aligned - logits)

    def outputs(self, batch: Batch) -> Array:
        """Each example's distribution over the answers, or a definition's vector."""
        if isinstance(target := self.blueprint.target, Headwords):
            return self.encode(batch)
        return softmax(self.logits(batch)[:, : target.answers])

    def loss(
        self, batch: Batch, targets: Compare, rng: np.random.Generator | None = None
    ) -> tuple[Array, Callable[[float], Array | None]]:
        """The mean loss. ``targets`` takes a head's outputs to their loss and its gradient.

        ``rng`` turns dropout on. ``backprop(weight)`` adds the gradient of weight * loss, and
        returns dx if words are tuned.
        """
        vectors, h, back_read = self._read(batch, rng)
        y, back_head = self.head.forward(*self._by_side(vectors), rng)
        loss, dy = targets(y)
        # The head shares the loss with the backward link or the aligner, if there is one.
        share = self.blueprint.recipe.backward_link
        if self.link:
            y_other, words, back_other = self.link.forward(batch.schedule, h)
            other, dy_other = cosine_loss(y_other, batch.x.take(words, axis=0))
        elif self.aligner:
            y_other, back_other = self.aligner.forward(batch.words, h, batch.x, rng)
            (other, dy_other), share = targets(y_other), _ALIGNER_SHARE

        def backprop(weight: float) -> Array | None:
            dvectors = self.backend.xp.concatenate(back_head(weight * (1 - share) * dy))
            return back_read(dvectors, back_other(weight * share * dy_other) if share else None)

        return (1 - share) * loss + share * other if share else loss, backprop

    def _by_side(self, vectors: Array) -> Array:
        return vectors.reshape(self.blueprint.arity, -1, vectors.shape[1])

    def _read(
        self, batch: Batch, rng: np.random.Generator | None = None
    ) -> tuple[Array, Array, Callable[[Array, Array | None], Array | None]]:
        """Each phrase's vector, and the encoder's hidden states, from which those are made."""
        recipe = self.blueprint.recipe
        x, back_dropout = dropout(batch.x, recipe.input_dropout, rng)
        h, back_encoder = self.encoder.forward(batch.schedule, x)
        if self.pooling:
            vectors, back_pooling = self.pooling.forward(batch.words, h, batch.x)
        else:
            vectors = batch.words.head.spread(h) if batch.words else h.reshape(-1, self._d)

        def backprop(dvectors: Array, dh_other: Array | None) -> Array | None:
            need_dx = recipe.word_lr > 0
            dx: Array | int = 0
            if self.pooling:
                dh, dx = back_pooling(dvectors, need_dx)
            else:
                dh = batch.words.head.sum(dvectors) if batch.words else dvectors.reshape(h.shape)
            dx_tree = back_encoder(dh if dh_other is None else dh + dh_other, need_dx=need_dx)
            return back_dropout(dx_tree) + dx if need_dx else None

        return vectors, h, backprop
