"""Several networks that were trained apart on the same examples, used as one."""

from collections.abc import Iterator, Sequence

from rlstm.backend import Array
from rlstm.network.cosine import unit
from rlstm.training.batches import Batch
from rlstm.training.blueprint import Blueprint
from rlstm.training.embedding import Embedding
from rlstm.training.predictor import Predictor


class Ensemble(Predictor):
    """It predicts by its members' mean logits, and does not learn.

    Their vectors lie side by side, as do any word vectors that they tuned. A dictionary's vectors
    are all in the space of its words, so those are averaged.
    """

    def __init__(self, blueprint: Blueprint, members: Sequence[Predictor]) -> None:
        first, self._members = members[0], members
        self.blueprint, self.backend, self.embedding = blueprint, first.backend, first.embedding
        self.shape, self.edges = first.shape, first.edges
        self.width = first.width * (1 if blueprint.head == "projection" else len(members))
        if blueprint.recipe.word_lr:
            tables = self.backend.xp.concatenate([m.embedding.values for m in members], axis=1)
            self.embedding = Embedding(blueprint.words, tables, tuned=True)

    @property
    def members(self) -> Sequence[Predictor]:
        return self._members

    def arrays(self) -> dict[str, Array]:
        return {"word_vectors": self.embedding.values} | {
            f"{number}.{name}": array
            for number, member in enumerate(self.members, 1)
            for name, array in member.arrays().items()
            if name != "word_vectors"
        }

    def encode(self, batch: Batch) -> Array:
        vectors = [member.encode(own) for member, own in self._shares(batch)]
        if self.blueprint.head == "projection":
            return _mean([unit(y)[0] for y in vectors])
        return self.backend.xp.concatenate(vectors, axis=1)

    def compare(self, *vectors: Array) -> Array:
        shares = zip(self.members, *map(self._columns, vectors), strict=True)
        return _mean([member.compare(*own) for member, *own in shares])

    def logits(self, batch: Batch) -> Array:
        return _mean([member.logits(own) for member, own in self._shares(batch)])

    def _shares(self, batch: Batch) -> Iterator[tuple[Predictor, Batch]]:
        xs = self._columns(batch.x) if self.blueprint.recipe.word_lr else None
        for j, member in enumerate(self.members):
            yield member, batch._replace(x=xs[j]) if xs else batch

    def _columns(self, side_by_side: Array) -> list[Array]:
        width = side_by_side.shape[1] // len(self.members)
        return [side_by_side[:, j * width : (j + 1) * width] for j in range(len(self.members))]


def _mean(arrays: list[Array]) -> Array:
    return sum(arrays[1:], arrays[0]) / len(arrays)
