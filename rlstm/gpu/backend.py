"""CuPy as a backend."""

import importlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise

import numpy as np

from rlstm.backend import Array, Backend
from rlstm.errors import InputError

# CuPy refuses to record cuBLAS, so a recorded product has a kernel of its own. Each thread
# computes one entry of a stack of (n, M) matrices. ``da`` and ``db`` lead to the next matrix.
_PRODUCT = """
const int entry = i, g = entry / (n * M);
const T *row = &a[0] + g * da + entry / M % n * K, *column = &b[0] + g * db + entry % M;
T sum = 0;
#pragma unroll 16
for (int k = 0; k < K; k++) sum += row[k] * column[k * M];
y = sum;
"""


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
        inputs = "raw T a, raw T b, int32 n, int32 K, int32 M, int32 da, int32 db"
        self._product = self.xp.ElementwiseKernel(inputs, "T y", _PRODUCT, "rlstm_product")

    def to_host(self, array: Array) -> Array:
        return self.xp.asnumpy(array)

    def upload(self, *vectors: Array) -> list[Array]:
        return cut_like(self.xp.asarray(np.concatenate(vectors)), vectors)

    def product(self, a: Array, b: Array) -> Array:
        xp = self.xp
        if not xp.cuda.get_current_stream().is_capturing():
            return a @ b
        (n, K), M = a.shape[-2:], b.shape[-1]
        y = xp.empty((*(a.shape[:-2] or b.shape[:-2]), n, M), a.dtype)
        da, db = n * K * (a.ndim - 2), K * M * (b.ndim - 2)
        return self._product(xp.ascontiguousarray(a), xp.ascontiguousarray(b), n, K, M, da, db, y)

    def concatenate(self, arrays: Sequence[Array]) -> Array:
        # CuPy's own uploads a table of addresses, which cannot be recorded.
        cuts = list(accumulate((array.shape[-2] for array in arrays), initial=0))
        *stack, _, width = arrays[0].shape
        whole = self.xp.empty((*stack, cuts[-1], width), arrays[0].dtype)
        for array, (start, stop) in zip(arrays, pairwise(cuts), strict=True):
            whole[..., start:stop, :] = array
        return whole

    def start(self, job: Callable[[], Array]) -> Callable[[], Array]:
        return job

    def summer(self, group: Array, n: int) -> Callable[[Array], Array]:
        def add_up(rows: Array) -> Array:
            sums = self.xp.zeros((n, rows.shape[1]), rows.dtype)
            self.xp.add.at(sums, group, rows)
            return sums

        return add_up

    @contextmanager
    def tuned(self, rows: int, dim: int) -> Iterator[None]:
        yield


def cut_like(whole: Array, parts: Sequence[Array]) -> list[Array]:
    """Views of a vector, as long as the parts."""
    return [whole[a:b] for a, b in pairwise(accumulate(map(len, parts), initial=0))]
