"""The array backend: NumPy on the CPU, or CuPy on a GPU.

Equations are written once, against ``xp``, which is either module. Only what has to differ
between the two lives here. Random numbers and index arithmetic stay on the host, so both
backends see the same ones.
"""

import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rlstm.errors import InputError
from rlstm.threads import OWN_THREADS

Array: TypeAlias = NDArray[Any]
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

    def upload(self, *indices: Array) -> list[Array]:
        """Move vectors of indices to the device, in one transfer."""
        return list(indices)

    def start_product(self, a: Array, b: Array) -> Callable[[], Array]:
        """A function that gives a @ b. A large one is computed meanwhile, if a core is free."""
        if a.size * b.shape[-1] < 25_000_000:
            return lambda: a @ b
        return OWN_THREADS.start(lambda: a @ b)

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


class CuPyBackend(Backend):
    """CuPy on the current GPU."""

    name = "cupy"
    block = sys.maxsize

    def __init__(self) -> None:
        try:
            self.xp = importlib.import_module("cupy")
        except ImportError as error:
            raise InputError(
                f"the cupy backend needs CuPy, which cannot be imported ({error}). From the "
                "project's folder, run pip install '.[cuda12]' or '.[cuda13]', as your driver needs"
            ) from error
        try:
            if self.xp.cuda.runtime.getDeviceCount() == 0:
                raise RuntimeError("no CUDA device")
        except RuntimeError as error:
            raise InputError(
                f"the cupy backend needs an NVIDIA GPU and its driver; CuPy found none ({error})"
            ) from error

    def to_host(self, array: Array) -> Array:
        return self.xp.asnumpy(array)

    def upload(self, *indices: Array) -> list[Array]:
        joined = self.xp.asarray(np.concatenate(indices))
        return [joined[a:b] for a, b in pairwise(accumulate(map(len, indices), initial=0))]

    def start_product(self, a: Array, b: Array) -> Callable[[], Array]:
        return lambda: a @ b

    def summer(self, group: Array, n: int) -> Callable[[Array], Array]:
        def add_up(rows: Array) -> Array:
            sums = self.xp.zeros((n, rows.shape[1]), rows.dtype)
            self.xp.add.at(sums, group, rows)
            return sums

        return add_up

    @contextmanager
    def tuned(self, rows: int, dim: int) -> Iterator[None]:
        yield


NUMPY = Backend()


@cache
def get_backend(name: str) -> Backend:
    """The backend of that name. One that cannot run here is an error, never a fallback."""
    if name not in BACKENDS:
        raise InputError(f"unknown backend {name!r}: choose {' or '.join(BACKENDS)}")
    return NUMPY if name == "numpy" else CuPyBackend()


def backend_of(array: Array) -> Backend:
    """The backend that holds the array."""
    if isinstance(array, np.ndarray) or not hasattr(type(array), "__cuda_array_interface__"):
        return NUMPY
    return get_backend("cupy")


def xp_of(array: Array) -> Any:
    """The module, numpy or cupy, whose functions take the array."""
    return backend_of(array).xp
