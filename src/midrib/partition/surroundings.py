"""What lies around each segment. These features are no part of the published 3D Entangled Forest."""

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.points import flattened
from midrib.geometry.sampling import voxel_sample
from midrib.geometry.tree import Tree, build_tree, new_walk
from midrib.geometry.within import slots_within
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import Point, dot, minus, row_of
from midrib.partition.frames import Frames
from midrib.partition.regions import part_means

_BALL = "count", "rise", "plane_offset", "plane_distance", "upward", "level", "alignment"
_COLUMN = "above", "below", "behind", "top_height"
SURROUNDING_DESCRIPTORS = (
    *(f"{size}_ball_{name}" for size in ("small", "large") for name in _BALL),
    *(f"{size}_column_{name}" for size in ("thin", "middling", "wide") for name in _COLUMN),
)
_VOXEL, _BALL_RADII, _COLUMN_RADII = 3, (6, 14), (4, 12, 30)  # in point spacings


def surrounding_descriptors(
    frames: Frames, heights: np.ndarray, channels: np.ndarray, spacing: float
) -> np.ndarray:
    """Return each segment's float32 `SURROUNDING_DESCRIPTORS`, then a contrast for each of `channels`.

    Balls and upright columns about the centroid hold a thinned copy of the cloud. A ball gives the means of
    its points' places and normals; a column gives how far they reach up, down and behind the segment.
    A contrast is the segment's mean less that of the wide column.
    """
    if not 0 < spacing < np.inf:
        raise MidribError(f"spacing must be a positive length, not {spacing}")
    means = part_means(frames.partition, channels)
    parts = len(means)
    balls = np.zeros((parts, len(_BALL_RADII), len(_BALL)))
    columns = np.zeros((parts, len(_COLUMN_RADII), len(_COLUMN)))
    contrasts = np.zeros(means.shape)
    if parts:
        rows = voxel_sample(frames.points, _VOXEL * spacing)
        plan = build_tree(flattened(frames.points[rows]))
        rows = rows[plan.order]
        samples = np.hstack(
            [frames.points[rows], frames.point_normals[rows], channels[rows]], dtype=np.float32
        )
        in_parallel(
            _look_around,
            parts,
            frames,
            plan,
            samples,
            means,
            float(spacing),
            balls,
            columns,
            contrasts,
            grain=64,
        )

    balls[..., 1:] /= np.maximum(balls[..., :1], 1)
    columns[..., 3] = columns[..., 0] + part_means(frames.partition, heights)[:, None]
    return np.hstack([*balls.swapaxes(0, 1), *columns.swapaxes(0, 1), contrasts], dtype=np.float32)


@kernel
def _look_around(
    first: int,
    last: int,
    frames: Frames,
    plan: Tree,
    samples: np.ndarray,
    means: np.ndarray,
    spacing: float,
    balls: np.ndarray,
    columns: np.ndarray,
    contrasts: np.ndarray,
) -> None:
    """`samples` hold a position, a normal and the channels for each slot of `plan`."""
    walk, found = new_walk(), np.empty(len(samples), np.uint32)
    for part in range(first, last):
        centre, normal = row_of(frames.centroids, part), row_of(frames.normals, part)
        foot = np.float32(centre[0]), np.float32(centre[1]), np.float32(0)
        hits = slots_within(plan, walk, foot, _COLUMN_RADII[-1] * spacing, found)
        for hit in range(hits):
            slot = found[hit]
            offset = x, y, z = minus(row_of(samples, slot), centre)
            for size in range(len(_BALL_RADII)):
                if dot(offset, offset) < (_BALL_RADII[size] * spacing) ** 2:
                    other = samples[slot, 3], samples[slot, 4], samples[slot, 5]
                    _add_to_ball(balls, part, size, offset, normal, other)
            reaches = z, -z, -(x * normal[0] + y * normal[1])
            for size in range(len(_COLUMN_RADII)):
                if x * x + y * y < (_COLUMN_RADII[size] * spacing) ** 2:
                    for way in range(3):
                        columns[part, size, way] = max(columns[part, size, way], reaches[way])
            for channel in range(means.shape[1]):
                contrasts[part, channel] += (means[part, channel] - samples[slot, 6 + channel]) / hits


@inlined
def _add_to_ball(balls: np.ndarray, part: int, size: int, offset: Point, normal: Point, other: Point) -> None:
    plane, upward = dot(offset, normal), np.float64(other[2])
    terms = 1.0, offset[2], plane, abs(plane), upward, abs(upward), dot(normal, other)
    for term in range(len(terms)):
        balls[part, size, term] += terms[term]
