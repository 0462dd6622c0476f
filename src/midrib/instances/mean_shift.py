"""Mean shift with a flat kernel. From the same seeds, it finds the clusters that scikit-learn does.

A point is measured again only when the mean has moved far enough to take it in or leave it out.
"""

import numpy as np

from midrib.kernels.jit import inlined, kernel
from midrib.kernels.lanes import WIDTH, filled, first_lane, load, store, total
from midrib.kernels.threads import in_parallel

SEED_SPACING = 1.3  # in bandwidths
_MOST_STEPS = 300
_TOLERANCE = 1e-3  # in bandwidths


def mean_shift(points: np.ndarray, bandwidth: float, seeds: np.ndarray | None = None) -> np.ndarray:
    """Return each point's cluster, the densest being 0. `seeds` are rows of `points`, by default all."""
    points = _in_bandwidths(points, bandwidth)
    modes = points.copy() if seeds is None else points[seeds]
    densities = np.empty(len(modes), np.int64)
    in_parallel(_climb, len(modes), points, modes, densities, grain=128)
    modes = modes[np.lexsort([*modes.T[::-1], densities])[::-1]]
    return _nearest(points, modes[_spaced(modes)])


def spaced_seeds(points: np.ndarray, bandwidth: float) -> np.ndarray:
    """Keep each point, in order, unless one already kept is near. These few find nearly the same modes."""
    return _spaced(_in_bandwidths(points, SEED_SPACING * bandwidth))


def _in_bandwidths(points: np.ndarray, bandwidth: float) -> np.ndarray:
    """Return float32 rows that are filled up to whole vectors."""
    rows = np.zeros((len(points), -(-points.shape[1] // WIDTH) * WIDTH), np.float32)
    np.divide(points - points[0], bandwidth, out=rows[:, : points.shape[1]])
    return rows


@inlined
def _squared_distance(these: np.ndarray, this: int, those: np.ndarray, that: int) -> float:
    vectors, squares = these.shape[1] // WIDTH, filled(np.float32(0))
    for vector in range(vectors):
        gaps = load(these, this * vectors + vector) - load(those, that * vectors + vector)
        squares = squares + gaps * gaps
    return total(squares)


@kernel
def _climb(first: int, last: int, points: np.ndarray, means: np.ndarray, densities: np.ndarray) -> None:
    """Move the means until they rest, and count the points within 1 of each."""
    vectors = points.shape[1] // WIDTH
    is_inside, sums = np.empty(len(points), np.bool_), np.empty(points.shape[1], np.float32)
    due = np.empty(-(-len(points) // WIDTH) * WIDTH, np.float32)  # at which length of the mean's path
    due[len(points) :] = np.inf
    for seed in range(first, last):
        is_inside[:], sums[:], due[: len(points)], count, path = False, 0, 0, 0, np.float32(0)
        start = means[seed].copy()  # Sums about this keep their precision.
        for _ in range(_MOST_STEPS + 1):
            for group in range(len(due) // WIDTH):
                lanes = load(due, group) <= path
                while lanes:
                    row, lanes = WIDTH * group + first_lane(lanes), lanes & (lanes - 1)
                    distance = np.sqrt(_squared_distance(points, row, means, seed))
                    due[row] = path + abs(distance - np.float32(1))
                    if (distance <= 1) != is_inside[row]:
                        change = -1 if is_inside[row] else 1
                        is_inside[row], count = change > 0, count + change
                        for vector in range(vectors):
                            offset = load(points, row * vectors + vector) - load(start, vector)
                            store(sums, vector, load(sums, vector) + offset * change)
            squared = 0.0
            for axis in range(len(sums)):
                moved = start[axis] + sums[axis] / max(count, 1)
                squared, means[seed, axis] = squared + (moved - means[seed, axis]) ** 2, moved
            path = np.float32(path + np.sqrt(squared))
            if squared <= _TOLERANCE**2:
                break
        densities[seed] = count


@kernel
def _spaced(points: np.ndarray) -> np.ndarray:
    kept, count = np.empty(len(points), np.int64), 0
    for row in range(len(points)):
        for rank in range(count):
            if _squared_distance(points, row, points, kept[rank]) <= 1:
                break
        else:
            kept[count], count = row, count + 1
    return kept[:count]


@kernel
def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    nearest = np.zeros(len(points), np.int32)
    for row in range(len(points)):
        least = np.float32(np.inf)
        for centre in range(len(centres)):
            squared = _squared_distance(points, row, centres, centre)
            if squared < least:
                nearest[row], least = centre, squared
    return nearest
