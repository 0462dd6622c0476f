"""Dividing the map into rectangular plots that hold about equally many points."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np

_WIDEST_TILE = 20_000  # metres; float32 keeps a millimetre over this
_FAR_SPLITS = 4  # levels of them, so that coordinates in the wrong unit cannot make a plot of every point


@dataclass(frozen=True, eq=False)
class Plot:
    """A rectangle and its two halves, if it has any. The outermost reach to infinity."""

    low: np.ndarray
    high: np.ndarray
    halves: tuple["Plot", ...] = ()
    has_far_parts: bool = False

    def leaves(self) -> Iterator["Plot"]:
        if not self.halves:
            yield self
        for half in self.halves:
            yield from half.leaves()

    def deal(self, xy: np.ndarray, rows: np.ndarray) -> Iterator[tuple["Plot", np.ndarray]]:
        """Yield each leaf that has some of these rows, and those rows."""
        if not len(rows):
            return
        if not self.halves:
            yield self, rows
            return
        lower, upper = self.halves
        axis = np.argmax(lower.high != self.high)
        is_lower = xy[rows, axis] < lower.high[axis]
        yield from lower.deal(xy, rows[is_lower])
        yield from upper.deal(xy, rows[~is_lower])

    def covers(self, xy: np.ndarray, margin: float) -> np.ndarray:
        inside = (self.low - margin <= xy) & (xy < self.high + margin)
        return inside[:, 0] & inside[:, 1]

    def touches(self, other: "Plot", margin: float) -> bool:
        return bool(np.all((self.low - margin < other.high) & (other.low < self.high + margin)))


def divide(xy: np.ndarray, most: float) -> Plot:
    """Return plots with at most `most` of these places each, as far as the places differ."""
    return _divide(xy, most, np.full(2, -np.inf), np.full(2, np.inf), _FAR_SPLITS)


def _divide(xy: np.ndarray, most: float, low: np.ndarray, high: np.ndarray, far_splits: int) -> Plot:
    extent = np.ptp(xy, axis=0) if len(xy) else np.zeros(2)
    axis, parts = int(extent.argmax()), ceil(len(xy) / most)
    is_far = bool(far_splits and extent[axis] > _WIDEST_TILE)
    if not is_far and (parts < 2 or extent[axis] == 0):
        return Plot(low, high)
    along = np.sort(xy[:, axis])
    if is_far:
        cut = (along[0] + along[-1]) / 2
    else:
        cut = max(along[len(along) * (parts // 2) // parts], along[np.argmax(along > along[0])])
    on_axis, is_lower = np.arange(2) == axis, xy[:, axis] < cut
    lower = _divide(xy[is_lower], most, low, np.where(on_axis, cut, high), far_splits - is_far)
    upper = _divide(xy[~is_lower], most, np.where(on_axis, cut, low), high, far_splits - is_far)
    return Plot(low, high, (lower, upper), is_far)
