"""The mean of a sentence's word vectors. It has no parameters."""

from collections.abc import Callable

import numpy as np

from rlstm.backend import Array
from rlstm.network.parameters import Layer
from rlstm.structure.schedule import Groups, Schedule


class Mean(Layer):
    """For the shape ``bag``, whose two levels are the words and the phrases."""

    def forward(self, schedule: Schedule, x: Array) -> tuple[Array, Callable[..., Array | None]]:
        backend, (words, bags), layout = schedule.backend, schedule.levels, schedule.layout
        word = Groups(schedule.input.take(schedule.child[bags.arriving], axis=0), len(x), backend)
        bag = Groups(schedule.outputs(schedule.child) - words.nodes.stop, bags.parent.n, backend)
        sizes = np.bincount(layout.parent[bags.arriving])[bags.nodes, None]
        sizes = backend.xp.asarray(sizes.astype(x.dtype))

        def backprop(dy: Array, need_dx: bool = True) -> Array | None:
            return word.sum(bags.parent.spread(bag.sum(dy) / sizes)) if need_dx else None

        return bag.spread(bags.parent.sum(word.spread(x)) / sizes), backprop
