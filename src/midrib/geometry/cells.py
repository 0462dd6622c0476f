"""Sparse grids. Cells live in a hash table, so memory follows the points and not their extent."""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.numbering import Numbering, number_of, numbered

# Two cells share a key only at a handful of offsets, each millions of cells long.
_X, _Y, _Z = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F), np.uint64(0xD6E8FEB86659FD93)


class Grid(NamedTuple):
    scale: np.ndarray  # (3,) cells per unit length; zero along an axis that is not divided
    numbering: Numbering  # of the cells, in order of first appearance
    occupied: int  # cells


def grid_of(points: np.ndarray, size: float, *, columns: bool = False) -> tuple[Grid, np.ndarray]:
    """Return the occupied cubes, or vertical columns, and the number of each float32 point's cell."""
    scale, keys = np.array([1, 1, not columns], np.float64) / size, np.empty(len(points), np.uint64)
    _fill_keys(scale, points, keys)
    numbering, cells = numbered(keys)
    return Grid(scale, numbering, len(numbering.keys)), cells


@inlined
def cell_at(grid: Grid, x: float, y: float, z: float) -> int:
    """Return the number of the cell around a place, or -1 if no point is in it."""
    return number_of(grid.numbering, _key(grid.scale, x, y, z))


def least_per_cell(cells: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """Return the index of the least value in each cell."""
    chosen = np.zeros(count, np.int64)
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
def _key(scale: np.ndarray, x: float, y: float, z: float) -> np.uint64:
    i = np.uint64(np.int64(np.floor(x * scale[0])))
    j = np.uint64(np.int64(np.floor(y * scale[1])))
    k = np.uint64(np.int64(np.floor(z * scale[2])))
    return i * _X + j * _Y + k * _Z


@kernel
def _fill_keys(scale: np.ndarray, points: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(points)):
        keys[i] = _key(scale, points[i, 0], points[i, 1], points[i, 2])
