"""The array backend: NumPy on the CPU, or CuPy on a GPU.

Equations are written once, against ``xp``, which is either module. Only what has to differ
between the two lives here. Random numbers and index arithmetic stay on the host, so both
backends see the same ones.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlstm.errors import InputError
from rlstm.threads import OWN_THREADS

type Array = NDArray[Any]
"""An array of either backend."""

BACKENDS = ("numpy", "cupy")


class Backend:
    """NumPy, and the description of what any backend does."""

    name = "numpy"
    xp: Any = np
    block = 32_768
    """Elementwise work on a long array goes in blocks of this size, which stay in the CPU cache."""

    def to_host(self, array: Array) -> Array:
        """The array as a NumPy array."""
        return array

    def upload(self, *vectors: Array) -> list[Array]:
        """Move vectors of one type to the device, in one transfer."""
        return list(vectors)

    def product(self, a: Array, b: Array) -> Array:
        """a @ b"""
        if 4 < len(a) < 24 and a.ndim == 2 and not b.flags.c_contiguous:
            # BLAS would first copy all of a transposed b. For a few rows, that is most of the work.
            return (b.swapaxes(-1, -2) @ a.T.copy()).swapaxes(-1, -2).copy()
        return a @ b

    def concatenate(self, arrays: Sequence[Array]) -> Array:
        """Matrices, or stacks of them, with their rows one after another."""
        return np.concatenate(arrays, axis=-2)

    def start(self, job: Callable[[], Array]) -> Callable[[], Array]:
        """A function that gives the job's result, which is computed meanwhile if a core is free."""
        return OWN_THREADS.start(job)

    def start_product(self, a: Array, b: Array) -> Callable[[], Array]:
        """The same for a @ b, if that is large enough to gain by it."""
        job = partial(self.product, a, b)
        return job if a.size * b.shape[-1] < 25_000_000 else self.start(job)

    def summer(self, group: Array, n: int) -> Callable[[Array], Array]:
        """A function that adds row j of a matrix into row ``group[j]`` of n rows of zeros."""
        m = len(group)
        if m == n and (group == np.arange(n)).all():  # as on every level of a chain
            return np.array
        if n * m <= 2_500:  # The sum is a product with a 0/1 matrix; a small one is faster dense.
            matrix = np.zeros((n, m), np.float32)
            matrix[group, np.arange(m)] = 1
            return matrix.dot
        from scipy.sparse import csc_array

        return csc_array((np.ones(m, np.float32), group, np.arange(m + 1)), (n, m)).__matmul__

    @contextmanager
    def tuned(self, rows: int, dim: int) -> Iterator[None]:
        """Set the process up for many products of about (rows, dim) by (dim, dim)."""
        # glibc returns freed memory to the system, and faults it back in at the next step,
        # until it has seen one large block freed. After that it keeps twice that much.
        np.empty(30 << 20, np.uint8)
        with OWN_THREADS if rows * dim * dim < 4_000_000 else nullcontext():
            yield


NUMPY = Backend()


@cache
def get_backend(name: str) -> Backend:
    """The backend of that name. One that cannot run here is an error, never a fallback."""
    if name not in BACKENDS:
        raise InputError(f"unknown backend {name!r}: choose {' or '.join(BACKENDS)}")
    if name == "numpy":
        return NUMPY
    from rlstm.gpu.backend import CuPyBackend

    return CuPyBackend()


def backend_of(array: Array) -> Backend:
    """The backend that holds the array."""
    if isinstance(array, np.ndarray) or "cupy" not in type(array).__module__:
        return NUMPY
    return get_backend("cupy")


def xp_of(array: Array) -> Any:
    """The module, numpy or cupy, whose functions take the array."""
    return backend_of(array).xp
