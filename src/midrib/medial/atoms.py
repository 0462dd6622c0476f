"""The geometry of medial atoms: a ball, the point that it belongs to and the other point that it touches."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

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
        return np.add(self.xyz, self.radius[:, None] * self.towards_centre, dtype=np.float64)

    @cached_property
    def spokes(self) -> np.ndarray:
        """(n, 2, 3): from the centre to the point itself, and to the point touched."""
        own = -self.radius[:, None] * self.towards_centre
        return np.stack([own, (own + self._chord) * self.valid[:, None]], axis=1)

    @cached_property
    def separation(self) -> np.ndarray:
        """The angle between the spokes, in degrees."""
        along = np.einsum("ij,ij->i", self._chord, self.towards_centre)
        return (
            np.degrees(2 * np.arctan2(along, _lengths(np.cross(self._chord, self.towards_centre))))
            * self.valid
        )

    @cached_property
    def bisector(self) -> np.ndarray:
        """(n, 3): the unit vector halfway between the spokes, or zero where they are opposite."""
        total = self.spokes.sum(axis=1)
        length = _lengths(total)
        defined = self.valid & (length > 1e-4 * self.radius)
        return np.divide(total, length[:, None], out=np.zeros_like(total), where=defined[:, None])

    @cached_property
    def _chord(self) -> np.ndarray:
        return (self.xyz[self.touched] - self.xyz).astype(np.float32)


class Atoms(NamedTuple):
    interior: Balls  # against the normal
    exterior: Balls  # along the normal, in free space


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
