"""The geometry of medial atoms: a ball, the point that it belongs to and the other point that it touches."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from midrib.kernels.threads import in_slices

RADIUS_IN_SPACINGS = 64  # where shrinking starts, unless told otherwise


@dataclass(frozen=True, eq=False)
class Balls:
    """The balls on one side of the surface, one per point.

    A ball that never shrank is not `valid`: it keeps the initial radius, and its separation, bisector and
    second spoke are zero.
    """

    xyz: np.ndarray
    towards_centre: np.ndarray  # (n, 3) unit vectors, or zero where a point has no normal
    radius: np.ndarray  # (n,)
    touched: np.ndarray  # (n,) the index of the other point on the ball, or -1

    @cached_property
    def valid(self) -> np.ndarray:
        return self.touched >= 0

    @cached_property
    def centre(self) -> np.ndarray:
        """(n, 3) float64, in the cloud's coordinates."""
        return in_slices(self._centres, len(self.xyz))

    @cached_property
    def spokes(self) -> np.ndarray:
        """(n, 2, 3): from the centre to the point itself, and to the point touched."""
        return in_slices(lambda rows: np.stack(self._spokes(rows), axis=1), len(self.xyz))

    @cached_property
    def separation(self) -> np.ndarray:
        """The angle between the spokes, in degrees."""
        return in_slices(self._separations, len(self.xyz))

    @cached_property
    def bisector(self) -> np.ndarray:
        """(n, 3): the unit vector halfway between the spokes, or zero where they are opposite."""
        return in_slices(self._bisectors, len(self.xyz))

    def _centres(self, rows: slice) -> np.ndarray:
        return np.add(self.xyz[rows], self.radius[rows, None] * self.towards_centre[rows], dtype=np.float64)

    def _chords(self, rows: slice) -> np.ndarray:
        return (self.xyz.take(self.touched[rows], axis=0) - self.xyz[rows]).astype(np.float32)

    def _spokes(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        own = -self.radius[rows, None] * self.towards_centre[rows]
        return own, (own + self._chords(rows)) * self.valid[rows, None]

    def _separations(self, rows: slice) -> np.ndarray:
        chords, directions = self._chords(rows), self.towards_centre[rows]
        along, across = np.einsum("ij,ij->i", chords, directions), _lengths(np.cross(chords, directions))
        return np.degrees(2 * np.arctan2(along, across)) * self.valid[rows]

    def _bisectors(self, rows: slice) -> np.ndarray:
        total = np.add(*self._spokes(rows))
        length = _lengths(total)
        defined = self.valid[rows] & (length > 1e-4 * self.radius[rows])
        return np.divide(total, length[:, None], out=np.zeros_like(total), where=defined[:, None])


class Atoms(NamedTuple):
    interior: Balls  # against the normal
    exterior: Balls  # along the normal, in free space


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
