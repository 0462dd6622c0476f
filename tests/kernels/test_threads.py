import os
import threading
from multiprocessing import get_context

import numpy as np
import pytest

from midrib.kernels import threads
from midrib.kernels.threads import in_parallel, in_slices, thread_count, thread_map


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(threads, "_limit", 2)
    monkeypatch.setattr(threads, "_SLICE_ROWS", 7)


def meet():
    """Return the threads that shared two chunks, each of which waits for the other."""
    barrier, seen = threading.Barrier(2, timeout=20), set()

    def work(start, stop):
        barrier.wait()
        seen.add(threading.get_ident())

    in_parallel(work, 2, grain=1)
    return seen


@pytest.mark.parametrize("count", [0, 1, 7, 8, 14, 100])
def test_slices_give_what_the_whole_would(count):
    values = np.arange(2 * count, dtype=np.int16).reshape(-1, 2)
    np.testing.assert_array_equal(in_slices(lambda rows: 3 * values[rows], count), 3 * values, strict=True)


def test_shared_work_is_not_shared_again():
    counts = thread_map(lambda _: thread_count(), range(3))
    in_parallel(lambda start, stop: counts.append(thread_count()), 4, grain=1)
    assert (counts, thread_count()) == ([1] * 7, 2)


@pytest.mark.parametrize("in_helper", [False, True])
def test_a_fault_on_either_thread_reaches_the_caller(in_helper):
    barrier, caller = threading.Barrier(2, timeout=20), threading.get_ident()

    def work(start, stop):
        barrier.wait()
        if (threading.get_ident() != caller) == in_helper:
            raise KeyError(start)

    with pytest.raises(KeyError):
        in_parallel(work, 2, grain=1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_gets_helpers_of_its_own():
    assert len(meet()) == 2
    child = get_context("fork").Process(target=meet)
    child.start()
    child.join()
    assert child.exitcode == 0
