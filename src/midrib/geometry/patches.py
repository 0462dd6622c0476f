"""Smooth patches of a pyramid's level. Their size tells a wall from a cupboard's side."""

import numpy as np

from midrib.geometry.components import components
from midrib.geometry.pyramid import BEND, OFF_PLANE, Level, squashed
from midrib.kernels.jit import kernel

PATCH_COLUMNS = 12
_LINKS = 6
# The most that a link may bend, leave its plane and change colour: for flat patches, and for plain ones.
_FLAT, _PLAIN = (0.01, 0.2, np.inf), (0.04, 0.4, 0.1)


def patch_features(level: Level, colours: np.ndarray, leniency: float) -> np.ndarray:
    """Describe each point's flat patch and its plain one. `colours` are standardised, in any number."""
    described = []
    for bend, off_plane, contrast in _FLAT, _PLAIN:
        links = _smooth_links(
            level.neighbours, level.edges, colours, bend * leniency, off_plane, contrast * leniency
        )
        described.append(_describe(components(links, len(colours)), level.points, level.normals))
    return np.hstack(described)


@kernel
def _smooth_links(
    neighbours: np.ndarray,
    edges: np.ndarray,
    colours: np.ndarray,
    bend: float,
    off_plane: float,
    contrast: float,
) -> np.ndarray:
    links, count = np.empty((_LINKS * len(neighbours) + 1, 2), np.int32), 0
    for own in range(len(neighbours)):
        for rank in range(1, _LINKS + 1):
            other, squared = neighbours[own, rank], 0.0
            for channel in range(colours.shape[1]):
                squared += (colours[own, channel] - colours[other, channel]) ** 2
            links[count, 0], links[count, 1] = own, other
            is_smooth = (edges[own, rank, BEND] < bend) & (abs(edges[own, rank, OFF_PLANE]) < off_plane)
            count += is_smooth & (squared < contrast)
    return links[:count]


@kernel
def _describe(patches: np.ndarray, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Give each point its patch's area, tilt, length and width, and the way to its foot and its top."""
    count = patches.max() + 1
    sums, ends = np.zeros((count, 7)), np.empty((count, 2), np.float32)
    ends[:] = np.inf
    for i in range(len(points)):
        patch, x, y, z = patches[i], np.float64(points[i, 0]), np.float64(points[i, 1]), points[i, 2]
        for column, term in enumerate((1.0, x, y, x * x, y * y, x * y, np.float64(normals[i, 2]))):
            sums[patch, column] += term
        ends[patch, 0], ends[patch, 1] = min(ends[patch, 0], z), min(ends[patch, 1], -z)

    described = np.empty((len(points), PATCH_COLUMNS // 2), np.float32)
    for i in range(len(points)):
        patch, z = patches[i], points[i, 2]
        size = sums[patch, 0]
        x, y = sums[patch, 1] / size, sums[patch, 2] / size
        xx, yy, xy = (
            sums[patch, 3] / size - x * x,
            sums[patch, 4] / size - y * y,
            sums[patch, 5] / size - x * y,
        )
        mean, spread = (xx + yy) / 2, np.sqrt((xx - yy) ** 2 / 4 + xy * xy)
        described[i, 0], described[i, 1] = squashed(np.sqrt(size - 1), 12), sums[patch, 6] / size
        described[i, 2] = squashed(np.sqrt(max(mean + spread, 0)), 4)
        described[i, 3] = squashed(np.sqrt(max(mean - spread, 0)), 2)
        described[i, 4], described[i, 5] = squashed(z - ends[patch, 0], 6), squashed(-z - ends[patch, 1], 6)
    return described
