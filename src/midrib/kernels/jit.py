"""How kernels are compiled."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import numba
from numba.core import event

from midrib.kernels.store import cache_folder, keep_between_runs

_compile: Any = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)

log = logging.getLogger(__name__)


class _Announcer(event.Listener):
    """Says why a first run is slow: once for each package of Midrib, whichever process comes to it first."""

    def on_start(self, compiling: Any) -> None:
        package = str(compiling.data["dispatcher"].py_func.__module__).rpartition(".")[0]
        if package.startswith("midrib.") and package != "midrib.kernels":
            _announce(package)

    def on_end(self, compiling: Any) -> None:
        pass


@cache
def _announce(package: str) -> None:
    if not (mark := cache_folder() / f"{package}.announced").exists():
        log.info("Compiling the kernels of %s for this machine; this happens once", package)
        with suppress(OSError):
            mark.touch()


event.register("numba:compile", _Announcer())


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use. It releases the GIL, so threads can share its work.

    Large arrays are best passed in: numpy asks for huge pages and numba does not, which costs page faults.
    """
    keep_between_runs(dispatcher := _compile(function))
    return dispatcher


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a helper into the kernels that call it. It cannot allocate, so it counts no references."""
    return _compile(function, forceinline=True, _nrt=False, no_cpython_wrapper=True)
