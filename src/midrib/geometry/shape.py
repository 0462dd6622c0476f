"""The shape of each point's neighbourhood, as Superpoint Graph (Landrieu and Simonovsky 2018) measures it."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.neighbours import search_leaf
from midrib.geometry.points import localised
from midrib.geometry.scatter import Symmetric, eigenvalues, eigenvector, scatter_of
from midrib.geometry.tree import Tree, build_tree, new_walk, points_in
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import WIDTH
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import Point, cross, plus, times, unit


def shape_features(xyz: np.ndarray, k: int = 46) -> np.ndarray:
    """Return the linearity, planarity, scattering and verticality of `k` neighbours, the point included.

    The first three sum to one. Verticality is 0 on floors, about 0.7 on walls and 1 on poles. All four are
    zero where the neighbours coincide.
    """
    if k < 3:
        raise MidribError(f"k must be at least 3 to tell a plane from a line, not {k}")
    points = localised(xyz)
    features = np.empty((len(points), 4), np.float32)
    if len(points):
        tree = build_tree(points)
        in_parallel(_describe_leaves, len(tree.leaves), tree, min(k, len(points)), features)
    return features


@kernel
def _describe_leaves(first: int, last: int, tree: Tree, k: int, features: np.ndarray) -> None:
    walk, nearest, order = new_walk(), np.empty((k, WIDTH)), tree.order
    for leaf in range(first, last):
        search_leaf(tree, tree, leaf, walk, nearest)
        for lane in range(points_in(tree, leaf)):
            row = order[WIDTH * leaf + lane]
            shape = _shape(scatter_of(tree, nearest, lane))
            features[row, 0], features[row, 1], features[row, 2], features[row, 3] = shape


@inlined
def _shape(matrix: Symmetric) -> tuple[float, float, float, float]:
    values = greatest, middle, least = eigenvalues(matrix)
    if greatest <= 0:
        return 0.0, 0.0, 0.0, 0.0
    width = np.sqrt(min(max(middle / greatest, 0.0), 1.0))
    depth = min(np.sqrt(max(least / greatest, 0.0)), width)
    return 1 - width, width - depth, depth, _verticality(matrix, values)


@inlined
def _verticality(matrix: Symmetric, values: Point) -> float:
    greatest, middle, least = values
    if greatest - least <= 1e-9 * greatest:
        return np.sqrt(1 / 3)  # any axes are principal, so take x, y and z
    along, normal = eigenvector(matrix, greatest), eigenvector(matrix, least)
    extent = plus(_weighted(along, greatest), _weighted(cross(along, normal), middle))
    return unit(plus(extent, _weighted(normal, least)))[2]


@inlined
def _weighted(axis: Point, value: float) -> Point:
    return times((abs(axis[0]), abs(axis[1]), abs(axis[2])), max(value, 0.0))
