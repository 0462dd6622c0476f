"""Surface normals: the direction in which a point's neighbours vary least."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.neighbours import search_leaf
from midrib.geometry.points import localised
from midrib.geometry.tree import Tree, build_tree, new_walk, point_at, points_in
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import WIDTH, pair_index
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import Point, cross, dot, set_row, unit

Symmetric = tuple[float, float, float, float, float, float]  # xx, xy, xz, yy, yz, zz


def estimate_normals(xyz: np.ndarray, k: int = 16) -> np.ndarray:
    """Return unit, unoriented float32 normals from each point's `k` neighbours, itself included."""
    if k < 3:
        raise MidribError(f"k must be at least 3 to fit a plane, not {k}")
    points = localised(xyz)
    normals = np.empty_like(points)
    if len(points):
        tree = build_tree(points)
        in_parallel(_fit_planes, len(tree.leaves), tree, min(k, len(points)), normals)
    return normals


@kernel
def _fit_planes(first: int, last: int, tree: Tree, k: int, normals: np.ndarray) -> None:
    walk, nearest, order = new_walk(), np.empty((k, WIDTH)), tree.order
    for leaf in range(first, last):
        search_leaf(tree, tree, leaf, walk, nearest)
        for lane in range(points_in(tree, leaf)):
            row = order[WIDTH * leaf + lane]
            set_row(normals, row, _least_axis(_scatter(tree, nearest, lane)))


@inlined
def _scatter(tree: Tree, nearest: np.ndarray, lane: int) -> Symmetric:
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
def _least_axis(matrix: Symmetric) -> Point:
    """Return the eigenvector of the least eigenvalue, in closed form."""
    xx, xy, xz, yy, yz, zz = matrix
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    spread = np.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
    if spread == 0:
        return 0.0, 0.0, 1.0
    determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
    angle = np.arccos(min(1.0, max(-1.0, determinant / (2 * spread**3)))) / 3
    least = mean + 2 * spread * np.cos(angle + 2 * np.pi / 3)

    # The eigenvector is perpendicular to the rows of the shifted matrix.
    u, v, w = (xx - least, xy, xz), (xy, yy - least, yz), (xz, yz, zz - least)
    axis = _longest(cross(u, v), cross(u, w), cross(v, w))
    if dot(axis, axis) <= 1e-12 * spread**4:
        # The points lie on a line: take the perpendicular that is nearest to vertical.
        line = _longest(u, v, w)
        level = (-line[1], line[0], 0.0)
        axis = cross(line, level) if dot(level, level) > 0 else (1.0, 0.0, 0.0)
    return unit(axis)


@inlined
def _longest(u: Point, v: Point, w: Point) -> Point:
    longer = u if dot(u, u) > dot(v, v) else v
    return longer if dot(longer, longer) > dot(w, w) else w
