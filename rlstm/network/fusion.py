"""On a GPU, an elementwise function is one kernel, and its backward pass another."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, cast

from rlstm.backend import NUMPY, Array, Backend, backend_of


def fused[Function: Callable[..., Any]](function: Function) -> Function:
    """For a cell's ``leaf(Wx)`` or ``edge(state, r)``, if they are elementwise and ignore ``self``.

    The backward kernel computes the forward values again, which is cheaper than storing them.
    """

    @cache
    def kernels(backend: Backend, n: int, more: int) -> tuple[Any, Any]:
        def forward(*arrays: Array) -> Any:
            return function(None, arrays[:n], *arrays[n:])[0]

        def backward(*arrays: Array) -> Any:
            gradients = function(None, arrays[:n], *arrays[n : n + more])[1](arrays[n + more :])
            return (*gradients[0], *gradients[1:]) if more else gradients

        return backend.xp.fuse(forward), backend.xp.fuse(backward)

    @wraps(function)
    def run(cell: Any, first: Any, *rest: Array) -> Any:
        if (backend := backend_of(first[0])) is NUMPY:
            return function(cell, first, *rest)
        (forward, backward), n, inputs = (
            kernels(backend, len(first), len(rest)),
            len(first),
            [*first, *rest],
        )

        def backprop(doutput: Any) -> Any:
            gradients = backward(*inputs, *doutput)
            return (gradients[:n], *gradients[n:]) if rest else gradients

        return forward(*inputs), backprop

    return cast(Function, run)
