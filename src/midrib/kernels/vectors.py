"""3D vectors as tuples, which kernels keep in registers. A component may be a number or eight lanes."""

from typing import Any

import numpy as np

from midrib.kernels.jit import inlined

Point = tuple[Any, Any, Any]


@inlined
def row_of(array: np.ndarray, row: int) -> Point:
    return array[row, 0], array[row, 1], array[row, 2]


@inlined
def set_row(array: np.ndarray, row: int, u: Point) -> None:
    array[row, 0], array[row, 1], array[row, 2] = u


@inlined
def plus(u: Point, v: Point) -> Point:
    return u[0] + v[0], u[1] + v[1], u[2] + v[2]


@inlined
def minus(u: Point, v: Point) -> Point:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


@inlined
def times(u: Point, factor: Any) -> Point:
    return u[0] * factor, u[1] * factor, u[2] * factor


@inlined
def dot(u: Point, v: Point) -> Any:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@inlined
def cross(u: Point, v: Point) -> Point:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@inlined
def unit(u: Point) -> Point:
    length = np.sqrt(dot(u, u))
    return u[0] / length, u[1] / length, u[2] / length
