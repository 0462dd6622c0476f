"""Sharing a kernel's work between threads.

Plain threads compile several times faster than `numba.prange`, balance uneven work, survive a fork and
leave torch's thread pool alone. Results never depend on the number of threads.
"""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

import numpy as np

_CHUNKS_PER_THREAD = 16
_SLICE_ROWS = 1 << 14
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_limit = min(_CORES, int(os.environ.get("NUMBA_NUM_THREADS") or _CORES))
_is_shared = ContextVar("is_shared", default=False)


def limit_threads(count: int) -> int:
    """Use at most `count` threads, and never more than there are cores. Return how many that is."""
    global _limit
    _limit = max(1, min(count, _CORES))
    return _limit


def thread_count() -> int:
    """Return the number of threads at hand: one inside work that is already shared."""
    return 1 if _is_shared.get() else _limit


def thread_map(function: Callable[[Any], Any], items: list[Any] | range) -> list[Any]:
    """Return `function` of each item, in order. The threads are new, so torch's settings reach them."""
    if thread_count() == 1 or len(items) <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(_as_a_share(function), items))


def in_parallel(kernel: Callable[..., None], count: int, *arguments: Any, grain: int = 512) -> None:
    """Call `kernel(start, stop, *arguments)` over `range(count)`, in chunks of at least `grain`."""
    size = max(grain, -(-count // (thread_count() * _CHUNKS_PER_THREAD)))
    _share(lambda start: kernel(start, min(start + size, count), *arguments), range(0, count, size))


def in_slices(function: Callable[[slice], np.ndarray], count: int) -> np.ndarray:
    """Return `function(slice(0, count))`, in slices whose temporary arrays stay in the processor's cache."""
    first = function(slice(0, _SLICE_ROWS))
    if count <= _SLICE_ROWS:
        return first
    whole = np.empty((count, *first.shape[1:]), first.dtype)
    whole[:_SLICE_ROWS] = first

    def fill(start: int) -> None:
        rows = slice(start, start + _SLICE_ROWS)
        whole[rows] = function(rows)

    _share(fill, range(_SLICE_ROWS, count, _SLICE_ROWS))
    return whole


def _share(work: Callable[[int], None], starts: range) -> None:
    """Work beside threads that are kept. Starting them takes longer than most kernels on a small cloud."""
    if thread_count() == 1 or len(starts) <= 1:
        deque(map(work, starts), 0)
        return
    waiting, drain = iter(starts), _as_a_share(lambda each: deque(map(work, each), 0))
    helpers = [_helpers(os.getpid()).submit(drain, waiting) for _ in starts[1 : thread_count()]]
    try:
        drain(waiting)
    finally:
        deque(waiting, 0)  # so that an interruption stops the helpers too
    for helper in helpers:
        if not helper.cancel():
            helper.result()


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(_CORES)


def _as_a_share(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    context = copy_context()
    context.run(_is_shared.set, True)
    return lambda item: context.copy().run(function, item)
