"""Where the kernels' machine code is kept between runs."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
_config: Any = numba.config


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


def keep_between_runs(dispatcher: Any) -> None:
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    if not os.access(cache_folder(), os.W_OK):
        return
    theirs, _config.CACHE_DIR = _config.CACHE_DIR, str(cache_folder())
    try:
        dispatcher.enable_caching()
    finally:
        _config.CACHE_DIR = theirs
    dispatcher._cache._cache_file = _Labelled(dispatcher._cache._cache_file)


class _Labelled:
    """Numba's files, each with the types and the processor that it was compiled for.

    Numba writes its index before the code. After a kill or a race, the index can name the wrong file.
    """

    def __init__(self, files: Any) -> None:
        self._files = files

    def save(self, key: Any, code: Any) -> None:
        self._files.save(key, (key, code))

    def load(self, key: Any) -> Any:
        label, code = self._files.load(key) or (None, None)
        return code if label == key else None
