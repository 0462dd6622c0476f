"""Which segments give each other context in the 3D Entangled Forest, and how they lie to one another."""

from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import grid_of
from midrib.geometry.links import links_where
from midrib.geometry.neighbours import slots_within
from midrib.geometry.tree import Tree, build_tree, new_walk, point_at
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_parallel, in_slices
from midrib.kernels.vectors import dot, minus, row_of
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


class Pairs(NamedTuple):
    edges: np.ndarray  # (m, 2) int32 candidate and target, sorted by target
    measures: np.ndarray  # (m, 5) float32 `PAIR_MEASURES`, with lengths in units of the pairs' `distance`


class _Samples(NamedTuple):
    """The centroids of a segment's points in each voxel, sorted by segment."""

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
        (own_tilts, target_tilts), turns = (
            tilts.take(edges[rows].T),
            np.subtract(*bearings.take(edges[rows].T)),
        )
        angles = own_tilts - target_tilts, turns - 360 * np.round(turns / 360), own_tilts
        return np.column_stack([lengths[rows] / np.float32(distance), *angles])

    return Pairs(edges, in_slices(measures, len(edges)))


def _samples_of(frames: Frames, voxel: float) -> _Samples:
    cells = grid_of(frames.points, voxel)[1]
    keys, samples = np.unique(frames.partition.astype(np.int64) << 32 | cells, return_inverse=True)
    points, owners = part_means(samples, frames.points).astype(np.float32), (keys >> 32).astype(np.int32)
    counts, tree = np.bincount(owners), build_tree(points)
    return _Samples(points, np.r_[0, np.cumsum(counts)], tree, owners[tree.order], np.sqrt(counts))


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
    """`least` holds a candidate's two plane distances, and `last_met_by` a sample, counted from 1."""
    points, starts, tree, owners, prominence = samples
    centroids, normals = frames.centroids, frames.normals
    walk, found = new_walk(), np.empty(len(points), np.uint32)
    met, last_met_by = np.empty(len(centroids), np.int32), np.zeros(len(centroids), np.int64)
    least, squared_gaps, scores = (
        np.empty((len(centroids), 2)),
        np.empty(len(centroids)),
        np.empty(MOST_PAIRS),
    )
    for target in range(first, last):
        count = 0
        for sample in range(starts[target], starts[target + 1]):
            own = row_of(points, sample)
            for hit in range(slots_within(tree, walk, own, distance, found)):
                other, place = np.uint32(owners[found[hit]]), point_at(tree, found[hit])
                if other == target:
                    continue
                if last_met_by[other] <= starts[target]:
                    met[count], count = other, count + 1
                    least[other, 0] = least[other, 1] = squared_gaps[other] = np.inf
                if last_met_by[other] <= sample:
                    last_met_by[other] = sample + 1
                    inverse = dot(row_of(normals, other), minus(own, row_of(centroids, other)))
                    least[other, 1] = _nearer_zero(least[other, 1], inverse)
                plane = dot(row_of(normals, target), minus(place, row_of(centroids, target)))
                least[other, 0] = _nearer_zero(least[other, 0], plane)
                squared_gaps[other] = min(squared_gaps[other], dot(minus(place, own), minus(place, own)))

        for rank in range(count):
            other = met[rank]
            score = prominence[other] / (np.sqrt(squared_gaps[other]) + voxel)
            _insert(candidates, target, scores, rank, other, score)
        for rank in range(min(count, MOST_PAIRS)):
            for column in range(2):
                lengths[target, rank, column] = least[candidates[target, rank], column]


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
