"""The time and memory that a job has taken."""

import sys
import time

import psutil

from midrib.kernels.threads import thread_count


def cost_since(started: float) -> dict[str, float]:
    """`started` is a reading of `time.monotonic`. Memory is the peak of the whole process."""
    return {"seconds": time.monotonic() - started, "mb": _peak_bytes() / 1e6, "threads": thread_count()}


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
