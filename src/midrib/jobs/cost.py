"""The time and memory that a job has taken."""

import resource
import sys
import time

from midrib.kernels.threads import thread_count

_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


def cost_since(started: float) -> dict[str, float]:
    """`started` is a reading of `time.monotonic`. Memory is the peak of the whole process."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_PER_UNIT
    return {"seconds": time.monotonic() - started, "mb": peak / 1e6, "threads": thread_count()}
