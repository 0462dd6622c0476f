"""Sharing a kernel's work between threads.

Plain threads compile several times faster than `numba.prange`, balance uneven work, survive a fork and
leave torch's thread pool alone. Results never depend on the number of threads.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

_CHUNKS_PER_THREAD = 16
_worker = threading.local()
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_limit = min(_CORES, int(os.environ.get("NUMBA_NUM_THREADS") or _CORES))


def limit_threads(count: int) -> int:
    """Use at most `count` threads, and never more than there are cores. Return how many that is."""
    global _limit
    _limit = max(1, min(count, _CORES))
    return _limit


def thread_count() -> int:
    """Return the number of threads at hand: one inside work that is already shared."""
    return 1 if getattr(_worker, "busy", False) else _limit


def thread_map(function: Callable[[Any], Any], items: list[Any] | range) -> list[Any]:
    """Return `function` of each item, in order."""
    if thread_count() == 1 or len(items) <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(thread_count(), initializer=lambda: setattr(_worker, "busy", True)) as pool:
        context = copy_context()
        return list(pool.map(lambda item: context.copy().run(function, item), items))


def in_parallel(kernel: Callable[..., None], count: int, *arguments: Any, grain: int = 512) -> None:
    """Call `kernel(start, stop, *arguments)` over `range(count)`, in chunks of at least `grain`."""
    size = max(grain, -(-count // (thread_count() * _CHUNKS_PER_THREAD)))
    thread_map(lambda start: kernel(start, min(start + size, count), *arguments), range(0, count, size))
