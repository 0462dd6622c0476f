"""What a segment looks like on its own: the unary features of the 3D Entangled Forest (Wolf et al. 2016)."""

import numpy as np

from midrib.kernels.jit import kernel
from midrib.kernels.vectors import dot, minus, row_of
from midrib.partition.frames import Frames
from midrib.partition.regions import part_maxima, part_minima, part_moments, part_sizes

GEOMETRIC_DESCRIPTORS = (
    "tilt_deg",
    "normal_spread_deg",
    "lowest",
    "highest",
    "width",
    "height",
    "depth",
    "vertical_area",
    "horizontal_area",
    "vertical_elongation",
    "horizontal_elongation",
    "thickness",
)
_LEAST_LENGTH = 1e-3  # metres; keeps the ratios of flat and one-point segments finite
_LEAST_RESULTANT = 1e-6


def geometric_descriptors(frames: Frames, heights: np.ndarray) -> np.ndarray:
    """Return each segment's float32 `GEOMETRIC_DESCRIPTORS`.

    The points' `heights` are above the ground. The box stands upright, with its width along the segment's
    main horizontal axis. The last five are wh, wd, h/w, d/w and h/d.
    """
    partition, parts = frames.partition, len(frames.tilts)
    lows, highs, resultants = np.full((parts, 3), np.inf), np.full((parts, 3), -np.inf), np.zeros((parts, 2))
    _add_points(frames, lows, highs, resultants)
    width, depth, height = (highs - lows).T
    agreement = np.clip(np.hypot(*resultants.T) / part_sizes(partition), _LEAST_RESULTANT, 1)
    columns = [
        np.degrees(frames.tilts),
        np.degrees(np.sqrt(-2 * np.log(agreement))),
        part_minima(partition, heights),
        part_maxima(partition, heights),
        width,
        height,
        depth,
        width * height,
        width * depth,
        height / np.maximum(width, _LEAST_LENGTH),
        depth / np.maximum(width, _LEAST_LENGTH),
        height / np.maximum(depth, _LEAST_LENGTH),
    ]
    return np.stack(columns, axis=1, dtype=np.float32)


def channel_descriptors(partition: np.ndarray, channels: np.ndarray) -> np.ndarray:
    """Return each segment's float32 means of `channels`, (n, columns), and then their standard deviations."""
    return np.hstack(part_moments(partition, channels), dtype=np.float32)


@kernel
def _add_points(frames: Frames, lows: np.ndarray, highs: np.ndarray, resultants: np.ndarray) -> None:
    """Stretch the boxes, and sum the cosines and sines of the angles between point and segment normals."""
    points, point_normals, partition, centroids, normals, _, headings = frames
    for i in range(len(points)):
        part = partition[i]
        x, y, z = minus(row_of(points, i), row_of(centroids, part))
        along, across = headings[part, 0], headings[part, 1]
        place = x * along + y * across, y * along - x * across, z
        for axis in range(3):
            lows[part, axis] = min(lows[part, axis], place[axis])
            highs[part, axis] = max(highs[part, axis], place[axis])
        cosine = dot(row_of(point_normals, i), row_of(normals, part))
        resultants[part, 0] += cosine
        resultants[part, 1] += np.sqrt(max(1 - cosine * cosine, 0.0))
