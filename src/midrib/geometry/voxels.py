"""A cloud as linked voxels, each with a centroid, a colour and a normal. Lengths are in voxels."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import cell_means, grid_of
from midrib.geometry.colour import as_rgb
from midrib.geometry.neighbours import search_leaf
from midrib.geometry.points import localised
from midrib.geometry.scatter import eigenvalues, eigenvector, scatter_of
from midrib.geometry.tree import Tree, build_tree, new_walk, points_in
from midrib.kernels.jit import kernel
from midrib.kernels.lanes import WIDTH, pair_index
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import dot, minus, row_of, set_row

_LINKS = 8  # one ring on a surface
_PLANE_VOXELS = 12
_STEPS_PER_VOXEL = 256
_MOST_VOXELS = 1e18  # from the origin; squared, this still fits a float32


class Voxels(NamedTuple):
    """Voxels that are near in space are near in these arrays."""

    centres: np.ndarray  # (m, 3) float32
    colours: np.ndarray  # (m, 3) float32, black where the cloud has none
    normals: np.ndarray  # (m, 3) float32, unoriented
    neighbours: np.ndarray  # (m, 8) int32, nearest first; a voxel stands in for those it lacks


def voxelise(xyz: np.ndarray, rgb: np.ndarray | None, size: float) -> tuple[Voxels, np.ndarray]:
    """Return the occupied voxels, linked to their nearest, and the voxel of each point."""
    points = _in_voxels(xyz, size)
    if rgb is not None and len(rgb := as_rgb(rgb)) != len(points):
        raise MidribError(f"there are {len(rgb)} colours for {len(points)} points; each point needs one")
    grid, cells = grid_of(points, 1.0)
    count = grid.occupied
    centres = cell_means(cells, points, count)
    colours = np.zeros_like(centres) if rgb is None else cell_means(cells, rgb, count)
    normals, neighbours = np.empty_like(centres), np.empty((count, _LINKS), np.int32)
    if count == 0:
        return Voxels(centres, colours, normals, neighbours), cells

    tree = build_tree(centres)
    voxels = Voxels(centres.take(tree.order, axis=0), colours.take(tree.order, axis=0), normals, neighbours)
    in_parallel(_fit_and_link, len(tree.leaves), tree, min(_PLANE_VOXELS, count), voxels)
    slots = np.empty(count, np.int32)
    slots[tree.order] = np.arange(count, dtype=np.int32)
    return voxels, slots.take(cells)


def linked_within(voxels: Voxels, reach: float) -> Voxels:
    kept = np.empty_like(voxels.neighbours)
    in_parallel(_keep_near, len(kept), voxels, reach, kept, grain=16_384)
    return voxels._replace(neighbours=kept)


def _in_voxels(xyz: np.ndarray, size: float) -> np.ndarray:
    """Snap to a fine lattice, so that the rounding of a far origin does not break ties another way."""
    points = localised(xyz)
    if max(float(points.max(initial=0)), -float(points.min(initial=0)), 1) > _MOST_VOXELS * size:
        raise MidribError(f"a voxel of {size:g} is too small for a cloud of this extent")
    points *= _STEPS_PER_VOXEL / size
    np.rint(points, out=points)
    points /= _STEPS_PER_VOXEL
    points += 0.5  # the origin often lies in a floor, which should fill one layer and not two
    return points


@kernel
def _fit_and_link(first: int, last: int, tree: Tree, k: int, voxels: Voxels) -> None:
    walk, nearest = new_walk(), np.empty((k, WIDTH))
    _, _, normals, neighbours = voxels
    for leaf in range(first, last):
        search_leaf(tree, tree, leaf, walk, nearest)
        for lane in range(points_in(tree, leaf)):
            own = WIDTH * leaf + lane
            matrix = scatter_of(tree, nearest, lane)
            set_row(normals, own, eigenvector(matrix, eigenvalues(matrix)[2]))
            for rank in range(_LINKS):
                neighbours[own, rank] = np.int64(pair_index(nearest[rank + 1, lane])) if rank + 1 < k else own


@kernel
def _keep_near(first: int, last: int, voxels: Voxels, reach: float, kept: np.ndarray) -> None:
    centres, _, _, neighbours = voxels
    for own in range(first, last):
        for rank in range(_LINKS):
            offset = minus(row_of(centres, neighbours[own, rank]), row_of(centres, own))
            kept[own, rank] = neighbours[own, rank] if dot(offset, offset) <= reach * reach else own
