"""The relation-gated LSTM as the paper writes it: one node at a time, forward only.

This is the first thing to read, and the oracle that the batched path is tested against. It is
slow, and it recurses, so Python limits it to a depth of a few hundred words.
"""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from rlstm.backend import Array
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations


def sigmoid(a: Array) -> Array:
    return 1 / (1 + np.exp(-a))


def encode(
    graph: DAG,
    x: Array,
    weights: Mapping[str, Array],
    relations: Relations | None,
    g: Callable[[Array], Array] = sigmoid,
) -> Array:
    """The sentence's vector. Word t has the input ``x[t - 1]``. Without relations, r = 1."""

    def affine(gate: str, x_t: Array, h: Array) -> Array:
        return weights[f"W_{gate}"] @ x_t + weights[f"U_{gate}"] @ h + weights[f"b_{gate}"]

    @cache  # A node with two parents is still computed once.
    def node(t: int) -> tuple[Array, Array]:
        """The cell state and output gate of word t (eq. 6)."""
        children = [edge(k, relation) for k, _, relation in graph.incoming[t]]
        h_C = sum((h_k for h_k, _ in children), start=np.zeros_like(weights["b_i"]))
        i = sigmoid(affine("i", x[t - 1], h_C))
        o = sigmoid(affine("o", x[t - 1], h_C))
        u = np.tanh(affine("u", x[t - 1], h_C))
        c = i * u
        for h_k, c_k in children:
            f_k = sigmoid(affine("f", x[t - 1], h_k))
            c = c + f_k * c_k
        return c, o

    def edge(t: int, relation: str) -> tuple[Array, Array]:
        """The hidden and cell states that word t sends to one parent (eq. 3, figure 6)."""
        c, o = node(t)
        r = np.ones_like(c)
        if relations is not None:
            z = np.arange(len(relations)) == relations.index(relation)  # one-hot
            r = g(weights["W_r"] @ z + weights["b_r"])
        return o * np.tanh(c * r), c

    h, _ = edge(graph.root.child, graph.root.relation)
    return h
