"""Bringing users' coordinates into the form that kernels take."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from midrib.cloud import FARTHEST
from midrib.errors import MidribError
from midrib.kernels.jit import kernel
from midrib.kernels.vectors import dot, row_of, set_row, unit

ORIGIN_REACH = 8192  # metres within which float32 keeps half a millimetre
_shared_origin: ContextVar[np.ndarray | None] = ContextVar("shared_origin", default=None)


def as_points(xyz: np.ndarray, name: str = "xyz") -> np.ndarray:
    """Return a contiguous (n, 3) array of floats."""
    xyz = np.asarray(xyz)
    if xyz.ndim != 2 or xyz.shape[1] != 3:
        raise MidribError(f"{name} must have the shape (n, 3), not {xyz.shape}")
    return np.require(xyz, np.float32 if xyz.dtype == np.float32 else np.float64, ["C", "W"])


def unit_normals(normals: np.ndarray, count: int) -> np.ndarray:
    """Return `count` float32 normals of length one, or zero where they were zero or not finite."""
    normals = as_points(normals, "normals")
    if len(normals) != count:
        raise MidribError(f"there are {len(normals)} normals for {count} points; each point needs one")
    units = np.zeros(normals.shape, np.float32)
    _normalise(normals, units)
    return units


def origin_of(xyz: np.ndarray) -> np.ndarray:
    """Return a place amid the points, about which float32 is precise enough. Strays do not move it."""
    xyz = as_points(xyz)
    if len(xyz) == 0:
        return np.zeros(3)
    sample = xyz[:: len(xyz) // 255 + 1]
    own, shared = np.sort(sample, axis=0)[len(sample) // 2].astype(np.float64), _shared_origin.get()
    if shared is None:
        return own
    if xyz.dtype == np.float32:  # These have been made local already.
        shared = np.zeros(3)
    return shared if np.abs(own - shared).max() <= ORIGIN_REACH else own


@contextmanager
def sharing_origin(origin: np.ndarray) -> Iterator[None]:
    """Give all clouds near `origin` that one, so that the grids in neighbouring tiles line up."""
    token = _shared_origin.set(origin)
    try:
        yield
    finally:
        _shared_origin.reset(token)


def localised(xyz: np.ndarray, origin: np.ndarray | None = None) -> np.ndarray:
    """Return float32 positions about `origin`, by default the cloud's own."""
    xyz = as_points(xyz)
    local = np.empty(xyz.shape, np.float32)
    if not _subtract(xyz, origin_of(xyz) if origin is None else origin, local):
        raise MidribError(f"some coordinates are NaN, infinite or beyond {FARTHEST:g}; drop those points")
    return local


def flattened(points: np.ndarray) -> np.ndarray:
    """Return float32 points as they are seen from above."""
    plan = points.copy()
    plan[:, 2] = 0
    return plan


@kernel
def _subtract(xyz: np.ndarray, origin: np.ndarray, local: np.ndarray) -> bool:
    usable = True
    for i in range(len(xyz)):
        for axis in range(3):
            local[i, axis] = xyz[i, axis] - origin[axis]
            usable &= abs(xyz[i, axis]) < FARTHEST
    return usable


@kernel
def _normalise(vectors: np.ndarray, units: np.ndarray) -> None:
    for i in range(len(vectors)):
        vector = row_of(vectors, i)
        if 0 < dot(vector, vector) < np.inf:
            set_row(units, i, unit(vector))
