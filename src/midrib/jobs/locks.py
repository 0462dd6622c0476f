"""Letting a run start again after it was killed."""

import os
from contextlib import suppress
from pathlib import Path


def clear_stale_locks(state: Path) -> None:
    """Remove Snakemake's locks unless another run is alive, and mark this one as alive until it ends.

    Snakemake's locks outlive a killed run; the system's do not. Where it has none, `--unlock` remains.
    """
    with suppress(ImportError, OSError):
        import fcntl

        state.mkdir(exist_ok=True)
        alive = os.open(state / "alive", os.O_CREAT | os.O_RDWR, 0o666)
        with suppress(BlockingIOError):
            fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for lock in (state / "locks").glob("*"):
                lock.unlink()
        fcntl.flock(alive, fcntl.LOCK_SH)
