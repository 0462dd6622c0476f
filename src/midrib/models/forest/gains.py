"""Scoring many tests of one node side by side, one to a column, in loops that compile to vector code."""

from typing import NamedTuple

import numpy as np

from midrib.kernels.jit import inlined

COLUMNS = 32
_LEAST_GAIN = 1e-4  # of Gini impurity; less is rounding


class Tally(NamedTuple):
    """The segments that a node's tests are tried on. The classes that occur are numbered from 0."""

    members: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    totals: np.ndarray  # (classes,) weights
    passed: np.ndarray  # (classes, COLUMNS) the weights that pass each test
    sums: np.ndarray  # (3, COLUMNS) scratch


def new_tally(members: int, classes: int) -> Tally:
    shapes = members, classes, (classes, COLUMNS), (3, COLUMNS)
    numbers = np.zeros(members, np.uint32), np.zeros(members, np.uint32)
    return Tally(*numbers, *(np.zeros(shape, np.float32) for shape in shapes))


@inlined
def best_column(tally: Tally, classes: int, least_weight: float) -> tuple[float, int]:
    """Return the greatest fall in Gini impurity, or 0 if no test will do, and its column. Clear `passed`."""
    totals, passed, sums = tally.totals, tally.passed, tally.sums
    columns, total, squares = passed.shape[1], np.float32(0), np.float32(0)
    for column in range(columns):
        sums[0, column] = sums[1, column] = sums[2, column] = 0
    for label in range(classes):
        whole = totals[label]
        total, squares = total + whole, squares + whole * whole
        for column in range(columns):
            part = passed[label, column]
            sums[0, column] += part
            sums[1, column] += part * part
            sums[2, column] += (whole - part) * (whole - part)
            passed[label, column] = 0
    least = np.float32(max(least_weight, _LEAST_GAIN * float(total)))
    for column in range(columns):
        weight = sums[0, column]
        purity = sums[1, column] / weight + sums[2, column] / (total - weight)
        sums[0, column] = purity if (weight >= least) & (total - weight >= least) else np.float32(0)
    best, purest = 0, np.float32(0)
    for column in range(columns):
        if sums[0, column] > purest:
            best, purest = column, sums[0, column]
    gain = float((purest - squares / total) / total)
    return (gain if gain > _LEAST_GAIN else 0.0), best
