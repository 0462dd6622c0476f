"""What the parts of a partition hold. A partition gives each point an int32 number from 0 to parts − 1."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import cell_means
from midrib.geometry.points import as_points
from midrib.kernels.jit import kernel
from midrib.kernels.vectors import minus, row_of

_ROUNDING = 1e-12  # an eigenvalue below this share of the greatest is zero


class Members(NamedTuple):
    """Part p holds `points[starts[p] : starts[p + 1]]`, in ascending order."""

    starts: np.ndarray  # (parts + 1,) int64
    points: np.ndarray  # (n,) int32


def part_sizes(partition: np.ndarray) -> np.ndarray:
    """Return the number of points in each part."""
    if partition.ndim != 1 or partition.dtype.kind != "i":
        raise MidribError(
            f"a partition must be one signed integer a point, not {partition.dtype} {partition.shape}"
        )
    in_range = partition.min(initial=0) >= 0 and partition.max(initial=-1) < len(partition)
    if not (in_range and (sizes := np.bincount(partition)).all()):
        raise MidribError("a partition's parts must be numbered from 0, without gaps")
    return sizes


def part_members(partition: np.ndarray) -> Members:
    starts = np.r_[0, np.cumsum(part_sizes(partition))]
    return Members(starts, np.argsort(partition, kind="stable").astype(np.int32))


def part_means(partition: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return each part's float64 mean of `values`, which are (n,) or (n, columns)."""
    parts = len(part_sizes(partition))
    _check_length(partition, values)
    means = cell_means(partition, values if values.ndim > 1 else values[:, None], parts, np.float64)
    return means.reshape(parts, *values.shape[1:])


def part_moments(partition: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each part's float64 means of `values`, (n, columns), and their standard deviations."""
    means = part_means(partition, values)
    squares = np.zeros_like(means)
    _add_squares(partition, values, means, squares)
    return means, np.sqrt(squares / part_sizes(partition)[:, None])


def part_minima(partition: np.ndarray, values: np.ndarray) -> np.ndarray:
    return _extremes(np.minimum, partition, values)


def part_maxima(partition: np.ndarray, values: np.ndarray) -> np.ndarray:
    return _extremes(np.maximum, partition, values)


def part_shapes(partition: np.ndarray, xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each part's centroid and covariance eigenvalues, greatest first. Both are (parts, 3)."""
    xyz = as_points(xyz)
    centroids = part_means(partition, xyz)
    if not np.isfinite(centroids).all():
        raise MidribError("some coordinates are NaN or infinite; drop those points")
    values = np.linalg.eigvalsh(part_scatters(partition, xyz, centroids))[:, ::-1]
    values /= part_sizes(partition)[:, None]
    return centroids, np.where(values > _ROUNDING * values[:, :1], values, 0)


def part_scatters(partition: np.ndarray, points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Return each part's covariance matrix, times its size."""
    scatters = np.zeros((len(centroids), 3, 3))
    _add_scatters(partition, points, centroids, scatters)
    return scatters


def label_histograms(partition: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """Return the counts of each label, (parts, classes). Points labelled -1 are left out."""
    parts = len(part_sizes(partition))
    _check_length(partition, labels)
    if not -1 <= labels.min(initial=0) <= labels.max(initial=0) < classes:
        raise MidribError(f"labels must be from -1 to {classes - 1}, not {labels.min()} to {labels.max()}")
    cells = (partition.astype(np.int64) * classes + labels)[labels >= 0]
    return np.bincount(cells, minlength=parts * classes).reshape(parts, classes)


def _extremes(choose: np.ufunc, partition: np.ndarray, values: np.ndarray) -> np.ndarray:
    extremes = np.empty((len(part_sizes(partition)), *values.shape[1:]), values.dtype)
    _check_length(partition, values)
    for extreme, column in zip(np.atleast_2d(extremes.T), np.atleast_2d(values.T), strict=True):
        extreme[partition] = column
        choose.at(extreme, partition, column)
    return extremes


@kernel
def _add_squares(partition: np.ndarray, values: np.ndarray, means: np.ndarray, squares: np.ndarray) -> None:
    for i in range(len(values)):
        part = np.uint64(partition[i])
        for column in range(values.shape[1]):
            squares[part, column] += (values[i, column] - means[part, column]) ** 2


@kernel
def _add_scatters(
    partition: np.ndarray, points: np.ndarray, centroids: np.ndarray, scatters: np.ndarray
) -> None:
    for i in range(len(points)):
        part = np.uint64(partition[i])
        x, y, z = offset = minus(row_of(points, i), row_of(centroids, part))
        for row in range(3):
            scatters[part, row, 0] += offset[row] * x
            scatters[part, row, 1] += offset[row] * y
            scatters[part, row, 2] += offset[row] * z


def _check_length(partition: np.ndarray, values: np.ndarray) -> None:
    if len(values) != len(partition):
        raise MidribError(
            f"the partition has {len(partition)} points, but there are values for {len(values)}"
        )
