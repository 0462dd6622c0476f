"""Ending a process that Midrib owns."""

import atexit
import gc


def exit_quickly() -> None:
    """Spare Python its last search for garbage, which takes 0.4 s among torch's objects."""
    atexit.register(gc.freeze)
