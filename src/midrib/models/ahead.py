"""Preparing the next batch while a GPU works on this one."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from typing import TypeVar

Result = TypeVar("Result")


def one_ahead(function: Callable[[int], Result], steps: Iterable[int]) -> Iterator[Result]:
    """Like `map`, but a thread works on the next step while the caller has this one."""
    with ThreadPoolExecutor(1) as pool:
        for current, _ in pairwise(chain((pool.submit(function, step) for step in steps), [None])):
            assert current
            yield current.result()
