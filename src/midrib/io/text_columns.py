"""Names for a text file's columns: the user's, the header's or the conventional ones."""

import logging
from collections.abc import Sequence

import numpy as np

from midrib.errors import MidribError
from midrib.io.fields import CONFIDENCE, NORMAL, RGB, XYZ, fits, is_numeric

SKIP = "_"

log = logging.getLogger(__name__)


def name_columns(
    values: list[np.ndarray], header: list[str], columns: Sequence[str] | None, *, pts: bool
) -> list[str]:
    if columns:
        # A labelled copy still reads with the columns of its source.
        names = [*columns, *header[len(columns) :]] if CONFIDENCE in header else list(columns)
    else:
        names = header or _guess(values, pts)
        if not header and len(values) > len(XYZ):
            log.info("Took the unnamed columns for %s", " ".join(name or "?" for name in names))
    if values and len(names) != len(values):
        raise MidribError(
            f"the rows have {len(values)} values, but {len(names)} columns are named ({', '.join(names)}); "
            "name each one in the header or with `columns`, and look for commas inside numbers"
        )
    names = [name or f"column_{index + 1}" for index, name in enumerate(names)]
    for name in names:
        if name != SKIP and names.count(name) > 1:
            raise MidribError(f"two columns are named {name}; rename one, or name them all with `columns`")
    return names


def _guess(values: list[np.ndarray], pts: bool) -> list[str]:
    """Find normals, colour and intensity after x, y and z. A label is never guessed."""
    names = dict(enumerate(XYZ))
    rest = list(range(3, len(values)))
    normal = next((three for three in _threes(rest) if _is_normal([values[index] for index in three])), ())
    names.update(zip(normal, NORMAL, strict=False))
    rest = [index for index in rest if index not in normal]
    colour = _find_colour(values, _threes(rest)[:2], pts)
    names.update(zip(colour, RGB, strict=False))
    if rest and rest[0] not in colour and (colour or len(rest) <= 2) and is_numeric(values[rest[0]]):
        names[rest[0]] = "intensity"
    return [names.get(index, "") for index in range(max(3, len(values)))]


def _threes(indices: list[int]) -> list[tuple[int, ...]]:
    return list(zip(indices, indices[1:], indices[2:], strict=False))


def _is_normal(three: list[np.ndarray]) -> bool:
    if not all(map(is_numeric, three)):
        return False
    lengths = np.linalg.norm([column[:1000] for column in three], axis=0)
    known = lengths[lengths > 0]
    return len(known) > 0 and np.allclose(known, 1, atol=0.02)


def _is_colour(column: np.ndarray, depth: type) -> bool:
    return is_numeric(column) and (fits(column, depth) or (column.min() >= 0 and column.max() <= 1))


def _find_colour(values: list[np.ndarray], places: list[tuple[int, ...]], pts: bool) -> tuple[int, ...]:
    """Choose between colour that comes first and colour that follows intensity."""
    for depth in (np.uint8, np.uint16):
        likely = [three for three in places if all(_is_colour(values[index], depth) for index in three)]
        if len(likely) == 2 and not pts:
            if np.ptp(values[likely[1][-1]].astype(float)) == 0:  # Alpha, not blue.
                return likely[0]
            log.warning("Took unnamed columns for x y z intensity r g b; if they are not, set `columns`")
        if likely:
            return likely[-1]
    return ()
