"""The scatter matrix of a neighbourhood, and its eigenvalues and eigenvectors in closed form."""

import numpy as np

from midrib.geometry.tree import Tree, point_at
from midrib.kernels.jit import inlined
from midrib.kernels.lanes import pair_index
from midrib.kernels.vectors import Point, cross, dot, unit

Symmetric = tuple[float, float, float, float, float, float]  # xx, xy, xz, yy, yz, zz


@inlined
def scatter_of(tree: Tree, nearest: np.ndarray, lane: int) -> Symmetric:
    """Return k² times the covariance of the k neighbours that `search_leaf` found for one lane."""
    k, own = len(nearest), point_at(tree, pair_index(nearest[0, lane]))
    sx = sy = sz = xx = xy = xz = yy = yz = zz = 0.0
    for rank in range(1, k):
        other = point_at(tree, pair_index(nearest[rank, lane]))
        x, y, z = np.float64(other[0] - own[0]), np.float64(other[1] - own[1]), np.float64(other[2] - own[2])
        sx, sy, sz = sx + x, sy + y, sz + z
        xx, xy, xz, yy, yz, zz = xx + x * x, xy + x * y, xz + x * z, yy + y * y, yz + y * z, zz + z * z
    return (
        k * xx - sx * sx,
        k * xy - sx * sy,
        k * xz - sx * sz,
        k * yy - sy * sy,
        k * yz - sy * sz,
        k * zz - sz * sz,
    )


@inlined
def eigenvalues(matrix: Symmetric) -> Point:
    """Return the eigenvalues, greatest first. Rounding may take one that is zero just below it."""
    xx, xy, xz, yy, yz, zz = matrix
    mean, spread = _mean_and_spread(matrix)
    if spread == 0:
        return mean, mean, mean
    a, b, c = xx - mean, yy - mean, zz - mean
    determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
    angle = np.arccos(min(1.0, max(-1.0, determinant / (2 * spread**3)))) / 3
    greatest, least = mean + 2 * spread * np.cos(angle), mean + 2 * spread * np.cos(angle + 2 * np.pi / 3)
    return greatest, 3 * mean - greatest - least, least


@inlined
def eigenvector(matrix: Symmetric, value: float) -> Point:
    """Return a unit eigenvector of `value`: where that is repeated, the one nearest to vertical."""
    xx, xy, xz, yy, yz, zz = matrix
    spread = _mean_and_spread(matrix)[1]
    if spread == 0:
        return 0.0, 0.0, 1.0
    # The eigenvector is perpendicular to the rows of the shifted matrix.
    u, v, w = (xx - value, xy, xz), (xy, yy - value, yz), (xz, yz, zz - value)
    axis = _longest(cross(u, v), cross(u, w), cross(v, w))
    if dot(axis, axis) <= 1e-12 * spread**4:
        # The rows are parallel, so any perpendicular will do.
        line = _longest(u, v, w)
        level = (-line[1], line[0], 0.0)
        axis = cross(line, level) if dot(level, level) > 0 else (1.0, 0.0, 0.0)
    return unit(axis)


@inlined
def _mean_and_spread(matrix: Symmetric) -> tuple[float, float]:
    """The eigenvalues lie within twice the spread of their mean."""
    xx, xy, xz, yy, yz, zz = matrix
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    return mean, np.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)


@inlined
def _longest(u: Point, v: Point, w: Point) -> Point:
    longer = u if dot(u, u) > dot(v, v) else v
    return longer if dot(longer, longer) > dot(w, w) else w
