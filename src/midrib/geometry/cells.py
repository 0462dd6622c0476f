"""Sparse grids. Cells live in a hash table, so memory follows the points and not their extent."""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import prefetch

# Two cells share a key only at a handful of offsets, each millions of cells long.
_X, _Y, _Z = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F), np.uint64(0xD6E8FEB86659FD93)
_AHEAD = 64  # points whose places in the table are fetched together, as a large one is in no cache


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


def least_per_cell(cells: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Return the index of the least value in each cell."""
    chosen = np.empty(count, np.int64)
    _choose_least(cells, values, chosen, np.full(count, np.inf))
    return chosen


def cell_means(cells: np.ndarray, values: np.ndarray, count: int, dtype: type = np.float32) -> np.ndarray:
    """Return the mean of each cell's rows of values. Every cell must have some."""
    sums = np.zeros((count, values.shape[1]))
    _average(cells, values, sums, np.zeros(count, np.int32))
    return sums.astype(dtype, copy=False)


@kernel
def _choose_least(cells: np.ndarray, values: np.ndarray, chosen: np.ndarray, least: np.ndarray) -> None:
    for i in range(len(cells)):
        if values[i] < least[cells[i]]:
            chosen[cells[i]], least[cells[i]] = i, values[i]


@kernel
def _average(cells: np.ndarray, values: np.ndarray, sums: np.ndarray, sizes: np.ndarray) -> None:
    for i in range(len(cells)):
        cell = np.uint64(cells[i])
        sizes[cell] += 1
        for column in range(values.shape[1]):
            sums[cell, column] += values[i, column]
    for index in range(len(sums)):
        for column in range(values.shape[1]):
            sums[index, column] /= sizes[index]


@inlined
def _key(grid: Grid, x: float, y: float, z: float) -> np.uint64:
    i = np.uint64(np.int64(np.floor(x * grid.scale[0])))
    j = np.uint64(np.int64(np.floor(y * grid.scale[1])))
    k = np.uint64(np.int64(np.floor(z * grid.scale[2])))
    return i * _X + j * _Y + k * _Z


@inlined
def _home(grid: Grid, key: np.uint64) -> np.uint64:
    return (key >> np.uint64(32)) & np.uint64(len(grid.table) - 1)


@inlined
def _probe(grid: Grid, key: np.uint64) -> np.uint64:
    mask, place = np.uint64(len(grid.table) - 1), _home(grid, key)
    while grid.table[place] >= 0 and grid.keys[np.uint32(grid.table[place])] != key:
        place = (place + np.uint64(1)) & mask
    return place


@kernel
def _number_cells(grid: Grid, points: np.ndarray, cells: np.ndarray) -> int:
    count, table, keys, coming = 0, grid.table, grid.keys, np.empty(_AHEAD, np.uint64)
    for i in range(len(points)):
        if i % _AHEAD == 0:
            for rank in range(min(_AHEAD, len(points) - i)):
                coming[rank] = _key(grid, points[i + rank, 0], points[i + rank, 1], points[i + rank, 2])
                prefetch(table, _home(grid, coming[rank]))
        key = coming[i % _AHEAD]
        place = _probe(grid, key)
        if table[place] < 0:
            table[place], keys[count] = count, key
            count += 1
        cells[i] = table[place]
    return count
