"""Where each segment lies and which way it faces."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import cell_means
from midrib.geometry.points import localised, unit_normals
from midrib.geometry.scatter import eigenvalues, eigenvector
from midrib.kernels.jit import kernel
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import dot, row_of, set_row, times, unit
from midrib.partition.regions import part_scatters, part_sizes

_THINNEST = 1e-6  # a segment is a line if its middle eigenvalue is below this share of its greatest


class Frames(NamedTuple):
    """The points as kernels take them, then a float64 row for each segment."""

    points: np.ndarray  # (n, 3) float32 about the cloud's own origin
    point_normals: np.ndarray  # (n, 3) float32
    partition: np.ndarray  # (n,) int32
    centroids: np.ndarray
    normals: np.ndarray  # of the best plane, on the side that the points' normals are
    tilts: np.ndarray  # radians; the circular mean of the angles from up to the points' normals
    headings: np.ndarray  # (parts, 2) the unit horizontal direction in which the points vary most


def frames_of(xyz: np.ndarray, partition: np.ndarray, normals: np.ndarray) -> Frames:
    """Fit a plane to each segment. One that spans no plane takes the mean of its points' normals.

    Those point into free space.
    """
    points, normals, sizes = localised(xyz), unit_normals(normals, len(xyz)), part_sizes(partition)
    if len(partition) != len(points):
        raise MidribError(f"the partition has {len(partition)} points, but the cloud has {len(points)}")
    partition = np.require(partition, np.int32, ["C", "W"])
    centroids, facing = cell_means(partition, points, len(sizes), np.float64), np.zeros((len(sizes), 4))
    scatters, planes = part_scatters(partition, points, centroids), np.zeros((len(sizes), 3))
    _add_normals(normals, partition, facing)
    in_parallel(_fit_planes, len(sizes), scatters, facing, planes, grain=4096)
    turns = np.arctan2(2 * scatters[:, 1, 0], scatters[:, 0, 0] - scatters[:, 1, 1]) / 2
    tilts = np.arctan2(facing[:, 3], facing[:, 2])
    headings = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    return Frames(points, normals, partition, centroids, planes, tilts, headings)


@kernel
def _add_normals(normals: np.ndarray, partition: np.ndarray, facing: np.ndarray) -> None:
    """Sum the normals, and last their horizontal lengths."""
    for i in range(len(normals)):
        part = partition[i]
        for axis in range(3):
            facing[part, axis] += normals[i, axis]
        facing[part, 3] += np.sqrt(normals[i, 0] * normals[i, 0] + normals[i, 1] * normals[i, 1])


@kernel
def _fit_planes(first: int, last: int, scatters: np.ndarray, facing: np.ndarray, planes: np.ndarray) -> None:
    for part in range(first, last):
        scatter, side = scatters[part], row_of(facing, part)
        matrix = scatter[0, 0], scatter[0, 1], scatter[0, 2], scatter[1, 1], scatter[1, 2], scatter[2, 2]
        greatest, middle, least = eigenvalues(matrix)
        if middle > _THINNEST * greatest:
            normal = eigenvector(matrix, least)
            set_row(planes, part, times(normal, -1.0 if dot(normal, side) < 0 else 1.0))
        elif dot(side, side) > 0:
            set_row(planes, part, unit(side))
