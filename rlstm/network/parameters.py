"""Parameters: their values, gradients and names, and the one buffer that holds them all."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import DTypeLike

from rlstm.backend import NUMPY, Array, Backend, xp_of

type Symbols = str | list[str]


class Parameter:
    """A learned array, and the gradient that backpropagation adds up for it.

    It carries the paper's symbol. With a list of symbols, it is a stack with one array for each.
    """

    def __init__(self, value: Array, symbols: Symbols) -> None:
        self.value, self.grad, self.symbols = value, xp_of(value).zeros_like(value), symbols

    @classmethod
    def uniform(
        cls, rng: np.random.Generator, fan_in: int, shape: tuple[int, ...], symbols: Symbols
    ) -> "Parameter":
        """Arrays of that shape, one for each symbol, uniform in ±1/sqrt(fan_in)."""
        stack = () if isinstance(symbols, str) else (len(symbols),)
        return cls(rng.uniform(-1, 1, stack + shape) / np.sqrt(fan_in), symbols)


class Layer:
    """Anything with parameters: they are found among its attributes, and those of its layers."""

    def layers(self) -> Iterator["Layer"]:
        """This layer and all below it."""
        yield self
        for part in vars(self).values():
            if isinstance(part, Layer):
                yield from part.layers()

    def parameters(self) -> list[Parameter]:
        parts = (part for layer in self.layers() for part in vars(layer).values())
        return list(dict.fromkeys(part for part in parts if isinstance(part, Parameter)))

    def prefixed(self, prefix: str) -> Self:
        """Put a prefix before every symbol, to tell this layer from another of its kind."""
        for p in self.parameters():
            one = isinstance(p.symbols, str)
            p.symbols = f"{prefix}{p.symbols}" if one else [prefix + s for s in p.symbols]
        return self

    def weights(self) -> dict[str, Array]:
        """Views of the values, by symbol."""
        return self._by_symbol("value")

    def gradients(self) -> dict[str, Array]:
        """Views of the gradients, by symbol."""
        return self._by_symbol("grad")

    def _by_symbol(self, which: str) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for parameter in self.parameters():
            array, symbols = getattr(parameter, which), parameter.symbols
            if isinstance(symbols, str):
                array, symbols = [array], [symbols]
            for symbol, part in zip(symbols, array, strict=True):
                if symbol in arrays:
                    raise ValueError(f"two parameters are named {symbol}")
                arrays[symbol] = part
        return arrays


class Layers(Layer):
    """Several layers as one."""

    def __init__(self, *parts: Layer) -> None:
        self.parts = parts

    def layers(self) -> Iterator[Layer]:
        for part in self.parts:
            yield from part.layers()


def pack(layer: Layer, backend: Backend = NUMPY, dtype: DTypeLike = np.float32) -> Parameter:
    """Move a new layer's parameters to the backend, as views of one vector θ, and return θ.

    L2 and the optimiser then work on one long array instead of many short ones.
    """
    parameters = layer.parameters()
    theta = Parameter(np.concatenate([p.value.ravel() for p in parameters], dtype=dtype), "theta")
    theta.value, theta.grad = backend.xp.asarray(theta.value), backend.xp.asarray(theta.grad)
    start = 0
    for p in parameters:
        own, shape = slice(start, start + p.value.size), p.value.shape
        p.value, p.grad = theta.value[own].reshape(shape), theta.grad[own].reshape(shape)
        start = own.stop
    return theta
