"""Whatever goes wrong with a file becomes one line: the file, the cause and the remedy."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from midrib.errors import MidribError


class FileError(MidribError):
    """An error that already names its file."""


def reading(path: Path) -> AbstractContextManager[None]:
    return _blaming(path, f"cut off, damaged or not a {path.suffix} file", "copy or export it again")


def writing(path: Path) -> AbstractContextManager[None]:
    return _blaming(path, "cannot be written", "see if the disk is full, or choose another format")


def check_complete(promised: int, found: int, *, exact: bool = True) -> None:
    if found < promised:
        raise MidribError(
            f"cut off: the header promises {promised} points, but there are "
            f"{'' if exact else 'about '}{found}; copy or export it again"
        )


@contextmanager
def _blaming(path: Path, cause: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit, FileError):
        raise
    except BaseException as error:  # A panic in a Rust decoder is not an Exception.
        raise FileError(f"{path}: {_explain(error, cause, remedy)}") from error


def _explain(error: BaseException, cause: str, remedy: str) -> str:
    match error:
        case MidribError():
            return str(error)
        case ModuleNotFoundError():
            return f"this format needs the package {error.name}; install it with pip"
        case MemoryError():
            return "too large for the memory, or its header is damaged; split it or export it again"
        case OSError(strerror=str(reason)):
            return f"{reason}; check the path, its permissions and the disk"
    return f"{cause} ({str(error)[:160] or type(error).__name__}); {remedy}"
