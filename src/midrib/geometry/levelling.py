"""Which way is up, from geometry alone.

Most flat surfaces are level or upright, which gives up to three axes. Where things stand tells which of them
is the vertical, and which of its ends is the top.
"""

from typing import NamedTuple

import numpy as np

from midrib.cloud import Scene
from midrib.errors import MidribError
from midrib.geometry.points import as_points
from midrib.geometry.sampling import point_spacing
from midrib.geometry.standing import standing_direction
from midrib.geometry.voxels import voxelise

_SAMPLE, _SPACING_SAMPLE, _VOTERS, _CANDIDATES = 16_000, 2_000, 1_000, 256
_VOXEL_IN_SPACINGS = 1.6
_BEND = np.radians(12)  # between the normals of neighbours on a flat surface
_TOLERANCE = np.radians(6)  # of a surface that counts as level or upright
_LARGEST_TILT = np.radians(33)
_LEVEL_TRUST = {"indoor": 1.0, "outdoor": 0.05}  # against walls; terrain slopes, and they do not
_DECISIVE = 0.01  # share of the surface that it takes to overrule the hint
_REFINEMENTS = 8
_FLOOR_THICKNESS = 0.06  # metres
_FLOOR_SHARE, _BELOW_FLOOR_SHARE, _LOWEST_SHARE = 0.01, 0.05, 0.005
_Z = np.array([0.0, 0.0, 1.0])


class _Surface(NamedTuple):
    """Patches of about equal area, so that the dense parts of a scan do not outvote the rest."""

    points: np.ndarray  # (m, 3) float64, one from each patch
    normals: np.ndarray
    weights: np.ndarray  # each flat patch's share of the area; next to nothing for the others


def estimate_up(xyz: np.ndarray, scene: Scene, hint: np.ndarray | None = None) -> np.ndarray:
    """Return the float64 unit vector that points up.

    Without a `hint` the cloud may be turned any way, and should show a whole room or a stretch of town.
    With one, the answer lies within about 30° of it. Where nothing decides, it is the hint, or else +z.
    """
    if scene not in _LEVEL_TRUST:
        raise MidribError(f"scene must be indoor or outdoor, not {scene!r}")
    fallback = _Z.copy() if hint is None else _direction(hint, "hint")
    surface = _surface_of(xyz)
    if surface.weights.sum() < _DECISIVE:
        return fallback
    if hint is None:
        up = standing_direction(*surface, _main_axes(surface), scene)
        return _refined(surface, up, up, scene)
    tilts = _cap_around(fallback)
    level, upright = _votes(surface, tilts)
    votes = level + upright
    if votes.max() - np.median(votes) < 2 * _DECISIVE:
        return fallback
    # Of tilts that fit about equally well, as they do along one wall, the least is taken.
    up = _refined(surface, tilts[(votes * (tilts @ fallback)).argmax()], fallback, scene)
    return up if up @ fallback > np.cos(_LARGEST_TILT + _TOLERANCE) else fallback


def floor_level(xyz: np.ndarray, up: np.ndarray) -> float:
    """Return the floor's place along the unit vector of `up`, so that heights are `xyz @ up` less this.

    The floor is the lowest level surface with little beneath it. Where none is seen, the bottom of the cloud
    stands in, and 0 for an empty cloud. Lengths are metres.
    """
    up, surface = _direction(up, "up"), _surface_of(xyz)
    if len(surface.points) == 0:
        return 0.0
    heights = surface.points @ up
    bottom, limit = np.quantile(heights, [_LOWEST_SHARE, _BELOW_FLOOR_SHARE], method="higher")
    is_level = np.abs(surface.normals @ up) > np.cos(_BEND)
    levels = np.sort(heights[is_level & (heights < limit + 2 * _FLOOR_THICKNESS)])
    counts = np.searchsorted(levels, levels + _FLOOR_THICKNESS) - np.arange(len(levels))
    if counts.max(initial=0) < _FLOOR_SHARE * len(heights):
        return float(bottom)
    return float(levels[counts.argmax() + counts.max() // 2])


def _direction(vector: np.ndarray, name: str) -> np.ndarray:
    vector = np.asarray(vector, np.float64)
    if vector.shape != (3,) or not 0 < np.linalg.norm(vector) < np.inf:
        raise MidribError(f"{name} must be three finite numbers that are not all zero")
    return vector / np.linalg.norm(vector)


def _surface_of(xyz: np.ndarray) -> _Surface:
    if np.ndim(xyz) == 2 and len(xyz) > _SAMPLE:
        xyz = np.asarray(xyz)[np.random.default_rng(0).choice(len(xyz), _SAMPLE, replace=False)]
    xyz = as_points(xyz)
    stride = len(xyz) // _SPACING_SAMPLE + 1
    size = _VOXEL_IN_SPACINGS * (point_spacing(xyz[::stride]) or 1) / np.sqrt(stride)
    (centres, _, normals, neighbours), voxel_of_point = voxelise(xyz, None, float(f"{size:.2g}"))
    points = np.empty(centres.shape)
    points[voxel_of_point] = xyz

    ring = neighbours[:, ::2]
    agreement = np.abs(np.einsum("ij,ikj->ik", normals, normals.take(ring, axis=0))).mean(axis=1)
    # Along a line, normals agree and mean nothing.
    spokes = centres.take(ring, axis=0) - centres[:, None]
    squares = np.einsum("ikj,ikj->ik", spokes, spokes)
    is_wide = np.einsum("ij,ikj->ik", spokes[:, 0], spokes) ** 2 < 0.8 * squares[:, :1] * squares
    return _Surface(points, normals, _near(1 - agreement**2, _BEND) * is_wide.any(axis=1) / len(points))


def _near(squared_sines: np.ndarray, tolerance: float) -> np.ndarray:
    """Fall smoothly from 1 for no angle to 0 at twice the tolerance."""
    return np.maximum(1 - squared_sines / float(2 * tolerance) ** 2, 0) ** 4


def _votes(surface: _Surface, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the share of the surface that is level, and that is upright, if each direction is up."""
    cosines = np.einsum("ij,jk", directions.astype(np.float32), _typical_normals(surface, _VOTERS).T.copy())
    squares, flat = cosines**2, surface.weights.sum()
    return flat * _near(1 - squares, _TOLERANCE).mean(axis=1), flat * _near(squares, _TOLERANCE).mean(axis=1)


def _typical_normals(surface: _Surface, count: int) -> np.ndarray:
    shares = np.cumsum(surface.weights, dtype=np.float64)
    return surface.normals[np.searchsorted(shares, (np.arange(count) + 0.5) / count * shares[-1])]


def _main_axes(surface: _Surface) -> np.ndarray:
    """Return as rows the commonest normal, the commonest across it, and the direction across both."""
    normals = _typical_normals(surface, _CANDIDATES).astype(np.float64)
    first = normals[_votes(surface, normals)[0].argmax()]
    turns = np.linspace(0, np.pi, 90, endpoint=False)
    across = np.c_[np.cos(turns), np.sin(turns)] @ _tangents(first)
    level = _votes(surface, across)[0]
    second = across[level.argmax()]
    return np.array([first, second, np.cross(first, second)])


def _tangents(direction: np.ndarray) -> np.ndarray:
    return np.linalg.svd(direction[None])[2][1:]


def _cap_around(direction: np.ndarray) -> np.ndarray:
    """Spread directions evenly over the tilts allowed, like the seeds of a sunflower."""
    steps = np.arange(_CANDIDATES)
    tilts, turns = _LARGEST_TILT * np.sqrt(steps / _CANDIDATES)[:, None], steps * np.pi * (3 - np.sqrt(5))
    sideways = np.c_[np.cos(turns), np.sin(turns)] @ _tangents(direction)
    return np.cos(tilts) * direction + np.sin(tilts) * sideways


def _refined(surface: _Surface, up: np.ndarray, fallback: np.ndarray, scene: Scene) -> np.ndarray:
    """Tilt until floors are level and walls upright. A tilt that neither fixes follows the fallback."""
    normals, trust = _typical_normals(surface, 4 * _VOTERS).astype(np.float64), _LEVEL_TRUST[scene]
    share = surface.weights.sum() / len(normals)
    for _ in range(_REFINEMENTS):
        tangents = _tangents(up)
        rises, leans = normals @ up, normals @ tangents.T
        level, upright = share * _near(1 - rises**2, _TOLERANCE), share * _near(rises**2, _TOLERANCE)
        firmness, ways = np.linalg.eigh((upright * leans.T) @ leans)
        pull = ((trust * level - upright) * rises) @ leans @ ways
        is_fixed = firmness + level.sum() > _DECISIVE
        stiffness = np.where(is_fixed, firmness + trust * level.sum(), 1)
        up = up + ways @ np.where(is_fixed, pull / stiffness, tangents @ fallback @ ways) @ tangents
        up /= np.linalg.norm(up)
    return up
