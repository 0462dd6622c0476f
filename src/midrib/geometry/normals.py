"""Surface normals: the direction in which a point's neighbours vary least."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.neighbours import search_leaf
from midrib.geometry.points import localised
from midrib.geometry.scatter import eigenvalues, eigenvector, scatter_of
from midrib.geometry.tree import Tree, build_tree, new_walk, points_in
from midrib.kernels.jit import kernel
from midrib.kernels.lanes import WIDTH
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import set_row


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
            matrix = scatter_of(tree, nearest, lane)
            set_row(normals, row, eigenvector(matrix, eigenvalues(matrix)[2]))
