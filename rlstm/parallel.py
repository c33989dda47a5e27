"""Spreads independent pieces of work over processes, or over a Dask cluster.

All that a piece needs travels with it, and its result travels back, so workers need no shared disk.
Results arrive in order, and each is taken once, however often a cluster had to start it.
"""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, islice
from typing import Any, NamedTuple

from rlstm.errors import InputError

MAX_JOBS = 1_024


class _Workers(NamedTuple):
    jobs: int
    client: Any = None


_workers = ContextVar[_Workers | None]("workers", default=None)
_received = threading.local()  # in a worker: what the pieces of its last work share


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Meanwhile, ``jobs`` processes or the Dask cluster at ``scheduler`` share the large work.

    That is the runs of an ensemble or sweep, and the parsing and encoding of many sentences.
    """
    if jobs is not None and (scheduler or not (isinstance(jobs, int) and 1 <= jobs <= MAX_JOBS)):
        raise InputError(f"give either --jobs, from 1 to {MAX_JOBS:,}, or --scheduler")
    chosen = _workers.get() if jobs is None else _Workers(jobs) if jobs > 1 else None
    client = _connect(scheduler) if scheduler else None
    token = _workers.set(_Workers(0, client) if client else chosen)
    try:
        yield
    finally:
        _workers.reset(token)
        if client:
            client.close()


def has_workers() -> bool:
    return _workers.get() is not None


def map[Result](
    function: Callable[[Any, Any], Result], shared: Any, items: Iterable[Any], together: int = 1
) -> Iterator[Result]:
    """``function(shared, item)`` for each item. A worker gets so many ``together``.

    Work that makes only one such piece is done here.
    """
    chosen, items = _workers.get(), iter(items)
    first = list(islice(items, together + 1)) if chosen else []
    items = chain(first, items)
    if not chosen or len(first) <= together:
        yield from (function(shared, item) for item in items)
        return
    with _executor(chosen, pickle.dumps(shared)) as (submit, n):
        started: deque[Any] = deque()
        while piece := list(islice(items, together)):
            started.append(submit(function, piece))
            if len(started) > 3 * n:  # Enough to keep all busy, and no more in memory.
                yield from started.popleft().result()
        while started:
            yield from started.popleft().result()


@contextmanager
def _executor(chosen: _Workers, shared: bytes) -> Iterator[tuple[Callable[..., Any], int]]:
    """A function that starts a piece and returns its future; and how many run at a time."""
    if client := chosen.client:
        from distributed import KilledWorker

        # As a task's result, and not scattered data, it survives the death of any worker.
        stored = client.submit(bytes, shared)
        try:
            yield (
                lambda *piece: client.submit(
                    _work, *piece, f"for {stored.key}", stored, pure=False
                ),
                max(1, sum(client.nthreads().values())),
            )
        except KilledWorker as error:
            raise InputError(
                f"a piece of work killed every worker that took it: {error}"
            ) from error
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(chosen.jobs, get_context("spawn"), _receive, ("", shared))
    try:
        yield lambda *piece: pool.submit(_work, *piece), chosen.jobs
    except BrokenExecutor as error:
        raise InputError(
            "a worker process died. It may have run out of memory: try fewer --jobs. "
            "A script that uses jobs needs the guard `if __name__ == '__main__':`"
        ) from error
    except BaseException:
        pool.terminate_workers()  # or they would finish their runs first
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _receive(key: str, shared: bytes) -> None:
    _received.key, _received.load = key, cache(partial(pickle.loads, shared))


def _work(function: Any, piece: list[Any], key: str = "", shared: bytes = b"") -> list[Any]:
    if getattr(_received, "key", None) != key:
        _receive(key, shared)
    return [function(_received.load(), item) for item in piece]


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: run pip install '.[dask]'") from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address} cannot be reached: {error}") from error
