"""Elementwise functions, each beside its derivative."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlstm.backend import Array, xp_of
from rlstm.errors import InputError


def tanh(a: Array) -> Array:
    return xp_of(a).tanh(a)


def sigmoid(a: Array) -> Array:
    """1 / (1 + exp(-a)), through tanh, which is faster and cannot overflow."""
    y = tanh(0.5 * a)
    y *= 0.5
    y += 0.5
    return y


class Activation(NamedTuple):
    apply: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # dy/da, from the output y


def _rectifier(leak: float) -> Activation:
    return Activation(
        lambda a: xp_of(a).maximum(a, leak * a),
        lambda y: leak + (1 - leak) * (y > 0).astype(y.dtype),
    )


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, lambda y: y * (1 - y)),
    "tanh": Activation(tanh, lambda y: 1 - y * y),
    "relu": _rectifier(0.0),
    "leaky_relu": _rectifier(0.01),
}


def activation(name: str) -> Activation:
    if name not in ACTIVATIONS:
        raise InputError(f"unknown activation {name!r}: choose from {', '.join(ACTIVATIONS)}")
    return ACTIVATIONS[name]


def dropout(
    x: Array, rate: float, rng: np.random.Generator | None
) -> tuple[Array, Callable[[Array], Array]]:
    """Zero each entry with probability ``rate``, keeping the mean. Without ``rng``, do nothing."""
    if rng is None or not rate:
        return x, lambda dy: dy
    kept = rng.random(x.shape, np.float32) >= rate
    mask = xp_of(x).asarray(kept * x.dtype.type(1 / (1 - rate)))
    return x * mask, lambda dy: dy * mask
