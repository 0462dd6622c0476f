"""Mean shift with a flat kernel. From the same seeds, it finds the clusters that scikit-learn does.

All seeds climb at once, by matrix products, and those that meet go on as one.
"""

import numpy as np
import torch
from torch import Tensor

from midrib.kernels.jit import kernel

_MOST_STEPS = 300
_TOLERANCE = 1e-3  # in bandwidths
_PAIRS_AT_ONCE = 1 << 20


def mean_shift(points: np.ndarray, bandwidth: float, seeds: np.ndarray | None = None) -> np.ndarray:
    """Return each point's cluster, the densest being 0. `seeds` are rows of `points`, by default all."""
    centred = torch.from_numpy((points - points.mean(axis=0)).astype(np.float32) / np.float32(bandwidth))
    starts = centred if seeds is None else centred[seeds]
    climbs = [_climb(centred, some) for some in starts.split(max(1, _PAIRS_AT_ONCE // len(points)))]
    modes, densities = map(np.concatenate, zip(*climbs, strict=True))
    modes = modes[np.lexsort([*modes.T[::-1], densities])[::-1]]
    centres = torch.from_numpy(modes[spaced_rows(modes, 1.0)])
    return torch.addmm(centres.square().sum(dim=1), centred, centres.T, alpha=-2).numpy().argmin(axis=1)


@kernel
def spaced_rows(points: np.ndarray, distance: float) -> np.ndarray:
    """Keep each point, in order, unless one already kept is within `distance`. Any dimension will do."""
    kept, count = np.empty(len(points), np.int64), 0
    for row in range(len(points)):
        for rank in range(count):
            squared = np.float32(0)
            for axis in range(points.shape[1]):
                squared += (points[row, axis] - points[kept[rank], axis]) ** 2
            if squared <= distance * distance:
                break
        else:
            kept[count], count = row, count + 1
    return kept[:count]


def _climb(points: Tensor, means: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """Return where the seeds come to rest, and the number of points within 1 of each place."""
    lengths, modes, densities = points.square().sum(dim=1), [], []
    for step in range(_MOST_STEPS + 1):
        inside = torch.addmm(lengths, means, points.T, alpha=-2).le_(1 - means.square().sum(1, keepdim=True))
        counts = inside.sum(dim=1).numpy()
        moved = (inside @ points).numpy() / counts.clip(1)[:, None]
        rests = (np.linalg.norm(moved - means.numpy(), axis=1) <= _TOLERANCE) | (step == _MOST_STEPS)
        modes.append(moved[rests])
        densities.append(counts[rests])
        if rests.all():
            break
        distinct = {row.tobytes(): row for row in moved[~rests]}
        means = torch.from_numpy(np.array([*distinct.values()]))
    return np.concatenate(modes), np.concatenate(densities)
