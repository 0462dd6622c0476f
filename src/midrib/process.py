"""Starting and ending a process that Midrib owns."""

import atexit
import gc


def trim_overheads() -> None:
    gc.set_threshold(100_000)  # Importing torch and numba otherwise sets off many searches for garbage,
    atexit.register(gc.freeze)  # and leaving sets off the longest.
