"""Supervoxels by voxel cloud connectivity, after Papon et al. (2013).

Seeds on a grid grow through linked voxels. In each round every voxel joins the supervoxel, among its own and
its neighbours', whose mean is nearest in position, colour and normal. Voxels read only the round before, so
their order and the number of threads do not matter.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from midrib.errors import MidribError
from midrib.geometry.cells import grid_of, least_per_cell
from midrib.geometry.components import components_where
from midrib.geometry.scatter import eigenvalues, eigenvector
from midrib.geometry.voxels import Voxels, linked_within, voxelise
from midrib.kernels.jit import inlined, kernel
from midrib.kernels.threads import in_parallel
from midrib.kernels.vectors import dot, minus, row_of, set_row, times

_POSITION_WEIGHT, _COLOUR_WEIGHT = 0.3, 0.6  # the normal's is 1
_REACH_IN_SEEDS = 1.8
_SLIVER = 0.3  # of the voxels in an average seed cell
_SETTLED = 0.5  # voxels that change in a round, for each supervoxel
_GRAIN = 16_384


class Means(NamedTuple):
    """What each supervoxel is like: (parts, 3) float32, with lengths in voxels."""

    centres: np.ndarray
    colours: np.ndarray
    normals: np.ndarray


def supervoxels(
    xyz: np.ndarray, rgb: np.ndarray | None, voxel: float = 0.03, seed: float = 0.3
) -> np.ndarray:
    """Return each point's supervoxel, as int32 from 0 without gaps.

    Args:
        xyz: (n, 3) positions.
        rgb: (n, 3) from 0 to 1, or integers from 0 to 255, or None.
        voxel: the side of the cubes whose points stay together.
        seed: the distance between seeds, and so about the width of a supervoxel.
    """
    check_sizes(voxel, seed)
    voxels, voxel_of_point = voxelise(xyz, rgb, voxel)
    return cluster(voxels, seed / voxel)[1].take(voxel_of_point)


def check_sizes(voxel: float, seed: float) -> None:
    if not 0 < voxel <= seed < np.inf:
        raise MidribError(f"voxel must be positive and at most seed, not {voxel:g} with a seed of {seed:g}")


def cluster(voxels: Voxels, seed: float) -> tuple[Voxels, np.ndarray]:
    """Return the voxels with the links that were followed, and the supervoxel of each."""
    voxels = linked_within(voxels, max(seed, 2.0))
    return voxels, _cluster(voxels, seed) if len(voxels.centres) else np.empty(0, np.int32)


def is_inner(voxels: Voxels, parts: np.ndarray, rows: slice) -> np.ndarray:
    """Tell which links of some voxels stay within their part."""
    return parts.take(voxels.neighbours[rows]) == parts[rows, None]


def means_of(voxels: Voxels, parts: np.ndarray, count: int) -> Means:
    """Voxels in part -1 are left out."""
    means = Means(*np.zeros((3, count, 3), np.float32))
    _average(voxels, parts, means)
    return means


def _cluster(voxels: Voxels, seed: float) -> np.ndarray:
    grid, cells = grid_of(voxels.centres + np.float32(seed / 2), seed)  # centred on the origin, as voxels are
    count = grid.occupied
    sliver = _SLIVER * len(cells) / count
    offsets = voxels.centres - means_of(voxels, cells, count).centres.take(cells, axis=0)
    seeds = least_per_cell(cells, np.einsum("ij,ij->i", offsets, offsets), count)
    parts = _grown(voxels, seeds[np.bincount(cells) > sliver], seed)

    # Rivals cut pieces off a supervoxel, and some voxels are never reached. Both become supervoxels too.
    parts = np.where(parts < 0, count + cells, parts)
    pieces = components_where(voxels.neighbours, partial(is_inner, voxels, parts))
    return _without_slivers(voxels, pieces, sliver, seed)


def _grown(voxels: Voxels, seeds: np.ndarray, seed: float) -> np.ndarray:
    parts, is_free = np.full(len(voxels.centres), -1, np.int32), np.ones(len(voxels.centres), bool)
    parts[seeds] = np.arange(len(seeds))
    for _ in range(int(_REACH_IN_SEEDS * seed)):
        before, parts = parts, _next_round(voxels, parts, means_of(voxels, parts, len(seeds)), is_free, seed)
        if np.count_nonzero(parts != before) <= _SETTLED * len(seeds):
            break
    return parts


def _without_slivers(voxels: Voxels, pieces: np.ndarray, sliver: float, seed: float) -> np.ndarray:
    """Let the other pieces grow over those of at most `sliver` voxels. What they cannot reach stays."""
    sizes = np.bincount(pieces)
    means = means_of(voxels, pieces, len(sizes))
    parts = np.where((sizes <= sliver).take(pieces), -1, pieces)
    while not np.array_equal(parts, grown := _next_round(voxels, parts, means, parts < 0, seed)):
        parts = grown
    parts = np.where(parts < 0, pieces, parts)
    return (np.cumsum(np.bincount(parts) > 0, dtype=np.int32) - 1).take(parts)


def _next_round(
    voxels: Voxels, parts: np.ndarray, means: Means, is_free: np.ndarray, seed: float
) -> np.ndarray:
    after = parts.copy()
    in_parallel(_choose, len(parts), voxels, means, seed, is_free, parts, after, grain=_GRAIN)
    return after


@kernel
def _average(voxels: Voxels, parts: np.ndarray, means: Means) -> None:
    """Normals have no sign, so their mean is the main axis of their scatter."""
    centres, colours, normals, _ = voxels
    sums = np.zeros((len(means.centres), 13))
    for i in range(len(parts)):
        if parts[i] >= 0:
            part, (x, y, z) = np.uint32(parts[i]), row_of(normals, i)
            terms = (*row_of(centres, i), *row_of(colours, i), x * x, x * y, x * z, y * y, y * z, z * z)
            for column in range(12):
                sums[part, column] += terms[column]
            sums[part, 12] += 1
    for index in range(len(sums)):
        row = sums[index]
        if row[12]:
            scatter = (row[6], row[7], row[8], row[9], row[10], row[11])
            set_row(means.centres, index, times((row[0], row[1], row[2]), 1 / row[12]))
            set_row(means.colours, index, times((row[3], row[4], row[5]), 1 / row[12]))
            set_row(means.normals, index, eigenvector(scatter, eigenvalues(scatter)[0]))


@kernel
def _choose(
    first: int,
    last: int,
    voxels: Voxels,
    means: Means,
    seed: float,
    is_free: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
) -> None:
    neighbours, rivals = voxels.neighbours, np.empty(voxels.neighbours.shape[1] + 1, np.int32)
    for i in range(first, last):
        if not is_free[i]:
            continue
        own, count, latest = before[i], 0, before[i]
        for rank in range(neighbours.shape[1]):
            rivals[count] = part = before[np.uint32(neighbours[i, rank])]
            is_new = (part >= 0) & (part != own) & (part != latest)
            count, latest = count + is_new, part if is_new else latest
        if count:
            least = _distance(voxels, i, means, own, seed) if own >= 0 else np.inf
            for rank in range(count):
                distance = _distance(voxels, i, means, rivals[rank], seed)
                if distance < least:
                    after[i], least = rivals[rank], distance


@inlined
def _distance(voxels: Voxels, i: int, means: Means, part: int, seed: float) -> float:
    offset = minus(row_of(voxels.centres, i), row_of(means.centres, part))
    tint = minus(row_of(voxels.colours, i), row_of(means.colours, part))
    turn = 1 - abs(dot(row_of(voxels.normals, i), row_of(means.normals, part)))
    seeds_away = np.sqrt(dot(offset, offset)) * (1 / seed)
    distance = _POSITION_WEIGHT * seeds_away + _COLOUR_WEIGHT * np.sqrt(dot(tint, tint)) + turn
    return distance if seeds_away <= _REACH_IN_SEEDS else np.inf
