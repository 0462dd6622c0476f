"""Which segments give each other context in the 3D Entangled Forest, and how they lie to one another."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import grid_of
from midrib.geometry.links import links_where
from midrib.geometry.tree import Tree, build_tree, new_walk, point_at, squared_distances
from midrib.geometry.within import slots_within
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import WIDTH, largest, load, smallest
from midrib.kernels.threads import in_parallel, in_slices
from midrib.kernels.vectors import Point, dot, minus, plus, row_of, times
from midrib.partition.frames import Frames, frames_of
from midrib.partition.regions import part_means

PAIR_MEASURES = (
    "plane_distance",  # from the target's plane to the candidate; positive on the side of free space
    "inverse_plane_distance",  # from the candidate's plane to the target
    "vertical_angle_deg",  # the candidate's tilt minus the target's
    "horizontal_angle_deg",  # anticlockwise from the target's normal to the candidate's, seen from above
    "candidate_tilt_deg",
)
MOST_PAIRS = 32  # to one target
_GROUP_WIDTH = 0.7  # as a share of the distance


class Pairs(NamedTuple):
    edges: np.ndarray  # (m, 2) int32 candidate and target, sorted by target
    measures: np.ndarray  # (m, 5) float32 `PAIR_MEASURES`, with lengths in units of the pairs' `distance`


class _Samples(NamedTuple):
    """The centroids of a segment's points in each voxel, sorted by segment and then by place."""

    points: np.ndarray
    starts: np.ndarray
    tree: Tree
    owners: np.ndarray  # by slot in the tree
    prominence: np.ndarray  # by segment


def segment_pairs(
    xyz: np.ndarray, partition: np.ndarray, normals: np.ndarray, distance: float, voxel: float
) -> Pairs:
    """Pair each segment with those that come within `distance` of it, as seen on voxels of side `voxel`.

    Where there are over `MOST_PAIRS`, the near and the large are kept. A plane distance is that of the voxel
    nearest to the plane, among those within `distance` of the other segment.
    """
    if not (0 < distance < np.inf and 0 < voxel < np.inf):
        raise MidribError(f"distance and voxel must be positive lengths, not {distance} and {voxel}")
    frames = frames_of(xyz, partition, normals)
    parts = len(frames.tilts)
    candidates = np.full((parts, MOST_PAIRS), -1, np.int32)
    lengths = np.empty((parts, MOST_PAIRS, 2), np.float32)
    if parts > 1:
        samples = _samples_of(frames, voxel)
        arguments = frames, samples, float(distance), float(voxel), candidates, lengths
        in_parallel(_pair_segments, parts, *arguments, grain=64)

    is_pair = candidates >= 0
    edges = np.ascontiguousarray(links_where(candidates, is_pair)[:, ::-1])
    lengths = lengths.reshape(-1, 2).compress(is_pair.ravel(), axis=0)
    tilts = np.degrees(frames.tilts).astype(np.float32)
    bearings = np.degrees(np.arctan2(frames.normals[:, 1], frames.normals[:, 0])).astype(np.float32)

    def measures(rows: slice) -> np.ndarray:
        sources, targets = edges[rows].T
        turns = bearings[sources] - bearings[targets]
        angles = tilts[sources] - tilts[targets], turns - 360 * np.round(turns / 360), tilts[sources]
        return np.column_stack([lengths[rows] / np.float32(distance), *angles])

    return Pairs(edges, in_slices(measures, len(edges)))


def _samples_of(frames: Frames, voxel: float) -> _Samples:
    cells = grid_of(frames.points, voxel)[1]
    keys, samples = np.unique(frames.partition.astype(np.int64) << 32 | cells, return_inverse=True)
    points, owners = part_means(samples, frames.points).astype(np.float32), (keys >> 32).astype(np.int32)
    counts, tree = np.bincount(owners), build_tree(points)
    owners = owners[tree.order]
    by_owner = tree.order[np.argsort(owners, kind="stable")]
    return _Samples(points.take(by_owner, axis=0), np.r_[0, np.cumsum(counts)], tree, owners, np.sqrt(counts))


@kernel
def _pair_segments(
    first: int,
    last: int,
    frames: Frames,
    samples: _Samples,
    distance: float,
    voxel: float,
    candidates: np.ndarray,
    lengths: np.ndarray,
) -> None:
    points, starts, tree, owners, prominence = samples
    parts, walk, found = len(prominence), new_walk(), np.empty(len(points), np.uint32)
    group, scores = np.empty((3, WIDTH), np.float32), np.empty(MOST_PAIRS)
    # By candidate: its two plane distances and its squared gap, and which of a group's samples it is near.
    least, met, last_target = np.empty((parts, 3)), np.empty(parts, np.uint32), np.zeros(parts, np.int64)
    near, touched = np.zeros(parts, np.uint8), np.empty(parts + 1, np.uint32)
    for target in range(first, last):
        count, sample = 0, starts[target]
        while sample < starts[target + 1]:
            size, centre, spread = _fill_group(
                group, points, sample, starts[target + 1], _GROUP_WIDTH * distance
            )
            own, others = (load(group, 0), load(group, 1), load(group, 2)), 0
            for hit in range(slots_within(tree, walk, centre, distance + spread, found)):
                other, place = np.uint32(owners[found[hit]]), point_at(tree, found[hit])
                squared = squared_distances(own, place)
                if other == target or not squared < distance * distance:
                    continue
                if last_target[other] != target + 1:
                    met[count], count, last_target[other] = other, count + 1, target + 1
                    least[other, 0] = least[other, 1] = least[other, 2] = np.inf
                touched[others] = other
                others += near[other] == 0
                near[other] |= squared < distance * distance
                least[other, 0] = _nearer_zero(least[other, 0], _off_plane(frames, target, place))
                least[other, 2] = min(least[other, 2], smallest(squared))
            for rank in range(others):
                other = touched[rank]
                for lane in range(size):
                    if near[other] >> lane & 1:
                        inverse = _off_plane(frames, other, row_of(points, sample + lane))
                        least[other, 1] = _nearer_zero(least[other, 1], inverse)
                near[other] = 0
            sample += size

        for rank in range(count):
            other = met[rank]
            score = prominence[other] / (np.sqrt(least[other, 2]) + voxel)
            _insert(candidates, target, scores, rank, other, score)
        for rank in range(min(count, MOST_PAIRS)):
            for column in range(2):
                lengths[target, rank, column] = least[candidates[target, rank], column]


@inlined
def _fill_group(
    group: np.ndarray, points: np.ndarray, first: int, last: int, width: float
) -> tuple[int, Point, float]:
    """Take up to eight samples that lie together, to share a search. Return how many, and their ball."""
    size = 0
    for lane in range(WIDTH):
        if lane == size and first + lane < last:
            offset = minus(row_of(points, first + lane), row_of(points, first))
            size += dot(offset, offset) <= width * width
        group[0, lane], group[1, lane], group[2, lane] = row_of(points, first + size - 1)
    own = x, y, z = load(group, 0), load(group, 1), load(group, 2)
    low, high = (smallest(x), smallest(y), smallest(z)), (largest(x), largest(y), largest(z))
    centre = times(plus(low, high), np.float32(0.5))
    return size, centre, np.sqrt(largest(squared_distances(own, centre)))


@inlined
def _off_plane(frames: Frames, part: int, place: Point) -> float:
    return dot(row_of(frames.normals, part), minus(place, row_of(frames.centroids, part)))


@inlined
def _nearer_zero(a: float, b: float) -> float:
    return a if abs(a) <= abs(b) else b


@inlined
def _insert(
    candidates: np.ndarray, target: int, scores: np.ndarray, offered: int, other: int, score: float
) -> None:
    """Keep the target's row sorted, best first, after `offered` earlier candidates."""
    place = min(offered, MOST_PAIRS)
    while place > 0 and scores[place - 1] < score:
        if place < MOST_PAIRS:
            candidates[target, place], scores[place] = candidates[target, place - 1], scores[place - 1]
        place -= 1
    if place < MOST_PAIRS:
        candidates[target, place], scores[place] = other, score
