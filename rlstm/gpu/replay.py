"""Records an encoder's forward and backward passes as CUDA graphs, and replays them in training.

Python takes longer to launch a level's small kernels than the GPU takes to run them. A recording
launches a whole pass at once. It is tied to its shapes and addresses, so each batch is padded and
copied into the same arrays. The weights are read where they are, and their gradients added there.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rlstm.backend import NUMPY, Array, Backend
from rlstm.gpu.backend import cut_like
from rlstm.gpu.padding import Room
from rlstm.network.encoder import TreeLSTM
from rlstm.network.parameters import Layer
from rlstm.structure.schedule import Plan, Schedule

type Pass = tuple[Array, Callable[..., Array | None]]

_MOST_LEVELS = 128
_MOST_WORK = 1_000_000
"""The mean of nodes * d * (n + d) over the levels, in units of 256, above which cuBLAS wins."""


class Replays:
    """Those of all the encoders among some layers. On the CPU there are none."""

    def __init__(self, layers: Iterable[Layer], backend: Backend) -> None:
        found = (layer for top in layers for layer in top.layers() if isinstance(layer, TreeLSTM))
        self._replays = [
            _Replay(encoder, backend)
            for encoder in found
            if encoder.cell.replayable and backend is not NUMPY
        ]

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Meanwhile, an encoder's backward pass must come before its next forward pass."""
        for replay in self._replays:
            vars(replay.encoder)["forward"] = replay.forward
        try:
            yield
        finally:
            for replay in self._replays:
                del vars(replay.encoder)["forward"]


class _Replay:
    """One encoder's recordings, one for each depth. They take turns in one pool of memory."""

    def __init__(self, encoder: TreeLSTM, backend: Backend) -> None:
        self.encoder, self.xp, self.plain = encoder, backend.xp, encoder.forward
        self._stream, self._pool = self.xp.cuda.Stream(non_blocking=True), self.xp.cuda.MemoryPool()
        self._recordings: dict[int, _Recording] = {}

    def forward(self, schedule: Schedule, x: Array) -> Pass:
        plan, n, d = schedule.plan, self.encoder.n, self.encoder.d
        depth = plan.counts.shape[1]
        if depth > _MOST_LEVELS or schedule.n_nodes * d * (n + d) > 256 * _MOST_WORK * depth:
            return self.plain(schedule, x)
        recording = self._recordings.get(depth)
        if not (recording and recording.room.holds(plan)):
            room = Room(plan, recording.room if recording else None)
            recording = self._recordings[depth] = _Recording(self, room, schedule, x.dtype)
        return recording.forward(plan, x)

    def record(self, work: Callable[[], Any]) -> tuple[Any, Any]:
        """Its launches as a graph, and its result, which each replay fills in."""
        with self._stream, self.xp.cuda.using_allocator(self._pool.malloc):
            self._stream.begin_capture()
            try:
                result = work()
            finally:
                graph = self._stream.end_capture()
        return graph, result


class _Recording:
    def __init__(self, replay: _Replay, room: Room, schedule: Schedule, dtype: Any) -> None:
        self.room, self._record, self._xp = room, replay.record, replay.xp
        fixed = Schedule(schedule.layout, schedule.backend)
        fixed.plan = plan = room.padded(schedule.plan)
        self._indices = self._xp.zeros(sum(map(len, plan[2:])), np.intp)
        fixed.rows = Plan(*plan[:2], *cut_like(self._indices, plan[2:]))
        self._x = self._xp.zeros((plan.n_inputs, replay.encoder.n), dtype)
        self._forward, (self._y, backprop) = self._record(lambda: replay.plain(fixed, self._x))
        self._dy = self._xp.zeros_like(self._y)
        self._unrecorded = [backprop]

    def forward(self, plan: Plan, x: Array) -> Pass:
        self._indices[:] = self._xp.asarray(np.concatenate(self.room.padded(plan)[2:]))
        self._x[: len(x)] = x
        self._forward.launch()

        def backprop(dy: Array, need_dx: bool = True) -> Array | None:
            if self._unrecorded:  # ``need_dx`` stays as it is throughout a training.
                back = self._unrecorded.pop()
                self._backward, self._dx = self._record(lambda: back(self._dy, need_dx))
            self._dy[len(dy) :], self._dy[: len(dy)] = 0, dy
            self._backward.launch()
            return self._dx[: len(x)].copy() if need_dx else None

        return self._y[: len(plan.outputs)].copy(), backprop
