"""TreeDict's backward link: from a sentence's vector back down its binary tree, to every word.

An LSTM runs along each path from the root. It first reads the root's hidden state, and then at
each step a learned vector for "left" or "right". At a leaf it predicts that word's vector.
"""

from collections.abc import Callable

import numpy as np

from rlstm.backend import Array
from rlstm.network.encoder import TreeLSTM
from rlstm.network.heads import ProjectionHead
from rlstm.network.parameters import Layer, Parameter
from rlstm.structure.schedule import Layout, Schedule


class BackwardLink(Layer):
    def __init__(self, n: int, d: int, rng: np.random.Generator) -> None:
        self.sides = Parameter.uniform(rng, 1, (2, d), "sides")
        self.down, self.output = TreeLSTM(d, d, rng), ProjectionHead(d, n, rng)

    def forward(self, up: Schedule, h: Array) -> tuple[Array, Array, Callable[[Array], Array]]:
        """Given the roots' h (B, d): each leaf's predicted vector, and its word's row of x."""
        schedule, leaves = _top_down(up)
        inputs = up.backend.xp.concatenate([self.sides.value, h])
        h_leaves, back_down = self.down.forward(schedule, inputs)
        y, back_output = self.output.forward(h_leaves)

        def backprop(dy: Array) -> Array:
            dinputs = back_down(*back_output(dy))
            assert dinputs is not None
            self.sides.grad += dinputs[:2]
            return dinputs[2:]

        return y, up.backend.upload(up.layout.input[leaves])[0], backprop


def _top_down(up: Schedule) -> tuple[Schedule, Array]:
    """A node for each path from a root, since shared subtrees differ from above; and the leaves."""
    n_leaves = up.plan.counts[0, 0]
    children = up.layout.child[: up.roots.start].reshape(-1, 2)  # of each node after the leaves
    depths, above, start = [up.layout.child[up.roots]], [], 0
    while len(inner := np.flatnonzero(depths[-1] >= n_leaves)):
        above.append(start + inner.repeat(2))
        start += len(depths[-1])
        depths.append(children[depths[-1][inner] - n_leaves].ravel())
    nodes = np.concatenate(depths)
    ends, B, N = np.flatnonzero(nodes < n_leaves), len(depths[0]), len(nodes)
    layout = Layout(
        level=np.arange(len(depths)).repeat(list(map(len, depths))),
        input=np.concatenate([2 + np.arange(B), np.arange(N - B) % 2]),
        child=np.concatenate([*above, ends]),
        parent=np.concatenate([np.arange(B, N), np.full(len(ends), N)]),
        relation=np.zeros(N - B + len(ends), np.intp),
    )
    return Schedule(layout, up.backend), nodes[ends]
