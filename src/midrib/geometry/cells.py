"""Sparse grids. Cells live in a hash table, so memory follows the points and not their extent."""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel

# Two cells share a key only at a handful of offsets, each millions of cells long.
_X, _Y, _Z = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F), np.uint64(0xD6E8FEB86659FD93)


class Grid(NamedTuple):
    scale: np.ndarray  # (3,) cells per unit length; zero along an axis that is not divided
    table: np.ndarray  # cell numbers by hash, -1 where empty
    keys: np.ndarray  # (cells,) in order of first appearance


def grid_of(points: np.ndarray, size: float, *, columns: bool = False) -> tuple[Grid, np.ndarray]:
    """Return the occupied cubes, or vertical columns, and the number of each float32 point's cell."""
    scale = np.array([1, 1, not columns], np.float64) / size
    table = np.full(2 << len(points).bit_length(), -1, np.int32)
    grid = Grid(scale, table, np.empty(len(points), np.uint64))
    cells = np.empty(len(points), np.int32)
    count = _number_cells(grid, points, cells)
    return grid._replace(keys=grid.keys[:count]), cells


@inlined
def cell_at(grid: Grid, x: float, y: float, z: float) -> int:
    """Return the number of the cell around a place, or -1 if no point is in it."""
    return grid.table[_probe(grid, _key(grid, x, y, z))]


@kernel
def least_per_cell(cells: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Return the index of the least value in each cell."""
    chosen, least = np.empty(count, np.int64), np.empty(count)
    least[:] = np.inf
    for i in range(len(cells)):
        if values[i] < least[cells[i]]:
            chosen[cells[i]], least[cells[i]] = i, values[i]
    return chosen


@kernel
def cell_means(cells: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Return the mean of each cell's rows of three values."""
    sums, means = np.zeros((count, 4)), np.empty((count, 3), np.float32)
    for i in range(len(cells)):
        for axis in range(3):
            sums[cells[i], axis] += values[i, axis]
        sums[cells[i], 3] += 1
    for cell in range(count):
        for axis in range(3):
            means[cell, axis] = sums[cell, axis] / sums[cell, 3]
    return means


@inlined
def _key(grid: Grid, x: float, y: float, z: float) -> np.uint64:
    i = np.uint64(np.int64(np.floor(x * grid.scale[0])))
    j = np.uint64(np.int64(np.floor(y * grid.scale[1])))
    k = np.uint64(np.int64(np.floor(z * grid.scale[2])))
    return i * _X + j * _Y + k * _Z


@inlined
def _probe(grid: Grid, key: np.uint64) -> np.uint64:
    mask = np.uint64(len(grid.table) - 1)
    place = (key >> np.uint64(32)) & mask
    while grid.table[place] >= 0 and grid.keys[np.uint32(grid.table[place])] != key:
        place = (place + np.uint64(1)) & mask
    return place


@kernel
def _number_cells(grid: Grid, points: np.ndarray, cells: np.ndarray) -> int:
    count, table, keys = 0, grid.table, grid.keys
    for i in range(len(points)):
        key = _key(grid, points[i, 0], points[i, 1], points[i, 2])
        place = _probe(grid, key)
        if table[place] < 0:
            table[place], keys[count] = count, key
            count += 1
        cells[i] = table[place]
    return count
