"""Checks hand-written gradients against central differences, and names those that are wrong."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from rlstm.backend import Array, backend_of, xp_of
from rlstm.errors import InputError
from rlstm.network.engine import Cell, propagate
from rlstm.network.parameters import Layer
from rlstm.structure.forest import Forest
from rlstm.structure.graph import DAG
from rlstm.structure.relations import Relations

_EVERY_ENTRY_UP_TO = 100
_RANDOM_DIRECTIONS = 8


class GradientError(AssertionError):
    """Some gradients are wrong. ``wrong`` maps each one's name to what was found."""

    def __init__(self, wrong: Mapping[str, str], right: list[str]) -> None:
        self.wrong = dict(wrong)
        lines = [f"wrong gradient for {', '.join(wrong)}"]
        lines += [f"  {name}: {finding}" for name, finding in wrong.items()]
        super().__init__("\n".join([*lines, f"  right: {', '.join(right) or 'none'}"]))


def check_gradients(
    loss: Callable[[], Any],
    values: Mapping[str, Array],
    gradients: Mapping[str, Array],
    step: float = 1e-5,
    rtol: float = 1e-6,
    atol: float = 1e-9,
) -> dict[str, float]:
    """Compare ``gradients[name]`` with how ``loss()`` changes as ``values[name]`` is nudged.

    ``loss`` must read those very arrays, which are changed in place and put back. Small arrays
    are checked entry by entry, large ones along random directions. Returns the largest
    difference for each name, or raises ``GradientError``.
    """
    if not values:
        raise InputError("there is nothing to check: no values were given")
    for name, value in values.items():
        if getattr(value, "dtype", None) != np.float64 or np.isscalar(value):
            raise InputError(f"{name} must be a float64 array: finite differences need the digits")
    claimed = {name: _host_copy(grad) for name, grad in gradients.items() if grad is not None}
    wrong: dict[str, str] = {}
    largest = dict.fromkeys(values, 0.0)
    for name, value in values.items():
        if name not in claimed or claimed[name].shape != value.shape:
            found = claimed[name].shape if name in claimed else "none"
            wrong[name] = f"expected a gradient of shape {value.shape}, got {found}"
            continue
        for where, direction in _directions(value.shape):
            numeric = _slope(loss, value, direction, step)
            analytic = float((claimed[name] * direction).sum())
            error = abs(analytic - numeric)
            if not error <= atol + rtol * abs(numeric):  # so that NaN fails too
                wrong[name] = f"{where}, backprop gives {analytic:.8g}, differences {numeric:.8g}"
                break
            largest[name] = max(largest[name], error)
    if wrong:
        raise GradientError(wrong, [name for name in values if name not in wrong])
    return largest


def check_backprop(
    forward: Callable[..., tuple[Any, Callable[..., Any]]],
    inputs: Mapping[str, Array],
    layer: Layer | None = None,
    **tolerances: float,
) -> dict[str, float]:
    """Check ``forward(*inputs.values())``, a function that returns ``(output, backprop)``.

    The output is an array or a tuple of arrays. ``backprop`` gets one gradient for each, and
    returns one for each input, in order. The parameters of ``layer`` are checked too.
    """
    weights = layer.weights() if layer else {}
    if both := weights.keys() & inputs.keys():
        raise InputError(f"{', '.join(sorted(both))} names both an input and a parameter")
    for parameter in layer.parameters() if layer else ():
        parameter.grad[...] = 0

    # The loss is a random weighted sum of the outputs, so its gradient is those weights.
    rng = np.random.default_rng(0)
    output, backprop = forward(*inputs.values())
    douts = [xp_of(y).asarray(rng.normal(size=y.shape)) for y in _as_tuple(output)]
    gradients = dict(zip(inputs, _as_tuple(backprop(*(dy.copy() for dy in douts))), strict=False))

    def loss() -> float:
        outputs = _as_tuple(forward(*inputs.values())[0])
        return sum(float((y * dy).sum()) for y, dy in zip(outputs, douts, strict=True))

    gradients |= layer.gradients() if layer else {}
    return check_gradients(loss, {**weights, **inputs}, gradients, **tolerances)


def check_cell(cell: Cell, graph: DAG | None = None, **tolerances: float) -> dict[str, float]:
    """Check a cell's parameters, inputs x and gates r, with a gradient at every node and edge.

    The default graph has leaves, a node with one child, one with several, and one with two parents.
    """
    if graph is None:
        edges = [(1, 2), (2, 4), (2, 6), (3, 4), (4, 6), (5, 6)]
        graph = DAG(list("abcdef"), [(child, parent, "dep") for child, parent in edges])
    W, rng = cell.W.W.value, np.random.default_rng(0)
    backend, (d, n) = backend_of(W), W.shape[-2:]
    schedule, _ = Forest([graph], Relations([])).batch(np.arange(1), backend)

    def forward(x: Array, r: Array) -> tuple[tuple[Array, ...], Callable[..., Any]]:
        (h, state), backprop = propagate(cell, schedule, x, r)
        return (h, *state), lambda dh, *dstate: backprop(dh, dstate)

    x = backend.xp.asarray(rng.normal(size=(len(graph), n)))
    r = backend.xp.asarray(rng.uniform(0.2, 1, (schedule.n_edges, d)))
    return check_backprop(forward, {"x": x, "r": r}, cell, **tolerances)


def _slope(loss: Callable[[], Any], value: Array, direction: Array, step: float) -> float:
    """The central difference (J(θ + εv) - J(θ - εv)) / 2ε."""
    original, nudge = value.copy(), xp_of(value).asarray(step * direction)
    try:
        value[...] = original + nudge
        above = float(loss())
        value[...] = original - nudge
        below = float(loss())
    finally:
        value[...] = original
    return (above - below) / (2 * step)


def _directions(shape: tuple[int, ...]) -> Iterator[tuple[str, Array]]:
    if np.prod(shape) <= _EVERY_ENTRY_UP_TO:
        for index in np.ndindex(shape):
            direction = np.zeros(shape)
            direction[index] = 1
            yield f"at {list(index)}", direction
    else:
        for direction in np.random.default_rng(0).normal(size=(_RANDOM_DIRECTIONS, *shape)):
            yield "along a random direction", direction / np.linalg.norm(direction)


def _host_copy(array: Array) -> Array:
    return np.array(backend_of(array).to_host(array))


def _as_tuple(arrays: Any) -> tuple[Array, ...]:
    return tuple(arrays) if isinstance(arrays, tuple | list) else (arrays,)
