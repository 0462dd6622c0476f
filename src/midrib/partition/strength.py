"""Choosing the strength of cut pursuit from the size of part that is wanted."""

import math
from numbers import Real

import numpy as np

from midrib.errors import MidribError
from midrib.partition.cut_pursuit import cut_pursuit
from midrib.partition.pursuit.building import checked, problem_of
from midrib.partition.pursuit.merging import merged
from midrib.partition.pursuit.problem import Problem

_RUNS = 16
_TOLERANCE = 0.05
_LONGEST_STEP = math.log(30)
_SAMPLE = 10_000  # edges of each graph, for the first guess


def strength_for_size(
    graphs: list[tuple[np.ndarray, np.ndarray, np.ndarray]], size: float, min_size: int = 1
) -> float:
    """Return the strength at which the mean part of (features, edges, weights) has about `size` vertices.

    Where no strength gives that, as when the graphs fall into smaller pieces, it is one that comes close.
    The search only merges, which is cheap, and one run of the whole method corrects its aim.
    """
    if not (isinstance(size, Real) and 1 <= float(size) < np.inf):
        raise MidribError(f"size must be a finite number of vertices, at least 1, not {size!r}")
    problems, vertices, contrast, weight = [], 0, 0.0, 0.0
    for graph in graphs:
        features, edges, weights = checked(*graph, 1.0)
        if len(features):
            problems.append(problem_of(features, edges, weights)[0])
            vertices += len(features)
            sample = slice(None, None, len(edges) // _SAMPLE + 1)
            contrast += np.square(features[edges[sample, 0]] - features[edges[sample, 1]]).sum()
            weight += weights[sample].sum()
    if not problems:
        raise MidribError("a strength cannot be chosen from graphs without vertices")

    strength = float(contrast / weight) if contrast and weight else 1.0
    wanted = vertices / size
    strength = _search(problems, wanted, strength, min_size)
    found = sum(int(cut_pursuit(*graph, strength, min_size=min_size).max(initial=-1)) + 1 for graph in graphs)
    return _search(problems, wanted * wanted / found, strength, min_size)


def _search(problems: list[Problem], wanted: float, strength: float, min_size: int) -> float:
    """Return the strength that leaves nearest to `wanted` parts, whose number falls roughly as its power."""
    excesses: dict[float, float] = {}  # by strength, the logarithm of parts left over parts wanted
    weak = strong = 0.0
    for run in range(_RUNS):
        results = [merged(problem, markup=strength)[1] for problem in problems]
        count = sum(len(merged(parts, min_size, markup=strength)[1].sizes) for parts in results)
        excess = excesses[strength] = math.log(count / wanted)
        if abs(excess) < _TOLERANCE:
            break
        if excess > 0:
            weak, problems = strength, results  # stronger runs can go on from here
        else:
            strong = strength
        if weak and strong:
            share = excesses[weak] / (excesses[weak] - excesses[strong])
            strength = weak * (strong / weak) ** min(max(share, 0.2), 0.8)
        else:
            strength *= math.exp(min(max(excess * 2**run, -_LONGEST_STEP), _LONGEST_STEP))
    return min(excesses, key=lambda tried: abs(excesses[tried]))
