"""How the NumPy backend uses the processor's cores.

BLAS's own threads spin while they wait for each other. On the small products of a Tree-LSTM they
gain little, and make training several times slower as soon as another program wants a core. So BLAS
is held to one thread, and the few large products of a step go to a helper, which sleeps in between.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cached_property
from typing import Any


class OwnThreads:
    """In force for as long as any of the program's threads is inside it."""

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0
        self._helper: ThreadPoolExecutor | None = None

    @cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit = self._controller.limit(limits=1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.restore_original_limits()
                self._helper = None  # Its thread ends with it.

    def start(self, job: Callable[[], Any]) -> Callable[[], Any]:
        """Offer the helper a job. If it has not begun when the result is asked for, it loses it."""
        with self._lock:
            if not self._inside:
                return job
            self._helper = self._helper or ThreadPoolExecutor(1, "rlstm")
            offered = self._helper.submit(copy_context().run, job)  # That carries np.errstate.
        return lambda: job() if offered.cancel() else offered.result()


OWN_THREADS = OwnThreads()
