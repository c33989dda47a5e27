"""Matrix products and their gradients.

A matrix is (outputs, inputs), as in the paper. With a list of symbols it is a stack of G
matrices, one for each gate, and the output is a stack too: (G, rows, outputs).
"""

from collections.abc import Callable

import numpy as np

from rlstm.backend import Array, backend_of, xp_of
from rlstm.network.parameters import Layer, Parameter, Symbols


class Linear(Layer):
    """y = W x + b for each row x. ``W`` and ``b`` are the symbols; without ``b``, no bias."""

    def __init__(
        self, n_in: int, n_out: int, rng: np.random.Generator, W: Symbols, b: Symbols | None = None
    ) -> None:
        self.W = Parameter.uniform(rng, n_in, (n_out, n_in), W)
        self.b = Parameter.uniform(rng, n_in, (n_out,), b) if b else None

    def __call__(self, x: Array) -> Array:
        y = backend_of(x).product(x, self.W.value.swapaxes(-1, -2))
        if self.b is not None:
            y += self.b.value[..., None, :]
        return y

    def add_gradients(self, x: Array, dy: Array) -> None:
        """Add to dW and db, given the gradient at ``y = self(x)``."""
        self.start_gradients(x, dy)()

    def start_gradients(self, x: Array, dy: Array) -> Callable[[], None]:
        """The same, but done only once the returned function is called."""
        dW = backend_of(x).start_product(dy.swapaxes(-1, -2), x)

        def finish() -> None:
            if self.b is not None:
                self.b.grad += dy.sum(axis=-2)
            self.W.grad += dW()

        return finish

    def input_gradient(self, dy: Array) -> Array:
        dx = backend_of(dy).product(dy, self.W.value)
        return dx.sum(axis=0) if dx.ndim == 3 else dx

    def backward(self, x: Array, dy: Array) -> Array:
        """Add to dW and db, and return dx."""
        self.add_gradients(x, dy)
        return self.input_gradient(dy)


class Recurrent(Linear):
    """A ``Linear`` without bias, made fast for use on every level of one pass of the engine."""

    def __init__(self, d: int, rng: np.random.Generator, U: Symbols, children: int = 1) -> None:
        super().__init__(children * d, d, rng, U)

    def start_forward(self, nodes: int) -> None:
        self._transposed = self.W.value.swapaxes(-1, -2)
        if nodes > 40:  # Over many small products, a contiguous copy is twice as fast as a view.
            self._transposed = xp_of(self._transposed).ascontiguousarray(self._transposed)

    def __call__(self, x: Array) -> Array:
        return backend_of(x).product(x, self._transposed)

    def start_backward(self) -> None:
        self._pending: list[tuple[Array, Array]] = []

    def add_gradients(self, x: Array, dy: Array) -> None:
        self._pending.append((x, dy))

    def end_backward(self) -> Callable[[], None]:
        """Start on dU for all levels, as one large product."""
        if not self._pending:
            return lambda: None
        x, dy = map(backend_of(self.W.value).concatenate, zip(*self._pending, strict=True))
        self._pending.clear()
        return self.start_gradients(x, dy)
