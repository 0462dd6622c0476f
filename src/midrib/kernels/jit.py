"""How kernels are compiled and where their machine code is kept."""

import hashlib
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
_config: Any = numba.config
_compile: Any = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)

log = logging.getLogger(__name__)


@cache
def cache_folder() -> Path:
    """Return the folder for this version of the kernels.

    Numba notices an edit to a kernel's own file only, so the name covers every file that holds one.
    """
    sources = {path: path.read_bytes() for path in sorted(_PACKAGE.rglob("*.py"))}
    kernels = [
        text for path, text in sources.items() if path.parent.name == "kernels" or b"kernels.jit" in text
    ]
    digest = hashlib.sha256(b"".join(kernels))
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("midrib")) / digest.hexdigest()[:16]


class _Announcer(event.Listener):
    """Says why a first run is slow: once for each part of Midrib, whichever process comes to it first."""

    def on_start(self, compiling: Any) -> None:
        package, _, module = str(compiling.data["dispatcher"].py_func.__module__).partition(".")
        if package == "midrib" and (part := module.partition(".")[0]) != "kernels":
            _announce(part)

    def on_end(self, compiling: Any) -> None:
        pass


@cache
def _announce(part: str) -> None:
    if not (mark := cache_folder() / f"{part}.announced").exists():
        log.info("Compiling the kernels of midrib.%s for this machine; this happens once", part)
        with suppress(OSError):
            mark.touch()


event.register("numba:compile", _Announcer())


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on first use. It releases the GIL, so threads can share its work.

    Large arrays are best passed in: numpy asks for huge pages, which are six times as cheap as numba's.
    """
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    theirs, _config.CACHE_DIR = _config.CACHE_DIR, str(cache_folder())
    try:
        return _compile(function, cache=os.access(cache_folder(), os.W_OK))
    finally:
        _config.CACHE_DIR = theirs


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a helper into the kernels that call it. It cannot allocate, so it counts no references."""
    return _compile(function, forceinline=True, _nrt=False, no_cpython_wrapper=True)
