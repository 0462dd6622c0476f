"""Where each segment lies and which way it faces."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.points import localised, unit_normals
from midrib.kernels.jit import kernel
from midrib.kernels.vectors import minus, row_of
from midrib.partition.regions import part_sizes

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
    """Fit a plane to each segment. One that spans no plane takes the mean of its points' normals."""
    points, normals, sizes = localised(xyz), unit_normals(normals, len(xyz)), part_sizes(partition)
    if len(partition) != len(points):
        raise MidribError(f"the partition has {len(partition)} points, but the cloud has {len(points)}")
    partition = np.require(partition, np.int32, ["C", "W"])
    centroids, facing = np.zeros((len(sizes), 3)), np.zeros((len(sizes), 4))
    scatters = np.zeros((len(sizes), 3, 3))
    _add_moments(points, normals, partition, sizes, centroids, facing, scatters)

    values, vectors = np.linalg.eigh(scatters)
    planar = values[:, 1:2] > _THINNEST * values[:, 2:]
    planes = np.where(planar, vectors[:, :, 0], unit_normals(facing[:, :3], len(sizes)))
    planes[(planes * facing[:, :3]).sum(axis=1) < 0] *= -1
    turns = np.arctan2(2 * scatters[:, 1, 0], scatters[:, 0, 0] - scatters[:, 1, 1]) / 2
    tilts = np.arctan2(facing[:, 3], facing[:, 2])
    headings = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    return Frames(points, normals, partition, centroids, planes, tilts, headings)


@kernel
def _add_moments(
    points: np.ndarray,
    normals: np.ndarray,
    partition: np.ndarray,
    sizes: np.ndarray,
    centroids: np.ndarray,
    facing: np.ndarray,
    scatters: np.ndarray,
) -> None:
    """`facing` sums the normals, and last their horizontal lengths."""
    for i in range(len(points)):
        part = partition[i]
        for axis in range(3):
            centroids[part, axis] += points[i, axis] / sizes[part]
            facing[part, axis] += normals[i, axis]
        facing[part, 3] += np.sqrt(normals[i, 0] * normals[i, 0] + normals[i, 1] * normals[i, 1])
    for i in range(len(points)):
        part = partition[i]
        offset = minus(row_of(points, i), row_of(centroids, part))
        for row in range(3):
            for column in range(3):
                scatters[part, row, column] += offset[row] * offset[column]
