"""What a few runs with different seeds say about a score."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

CONFIDENCE_LEVEL = 0.95


class Spread(NamedTuple):
    mean: float | None
    deviation: float | None  # that of a sample, so it takes two runs


class Difference(NamedTuple):
    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def is_clear(self) -> bool:
        return self.low is not None and self.high is not None and not self.low <= 0 <= self.high


def spread(values: Sequence[float]) -> Spread:
    """Leave out any NaN, which stands for a class that a run neither had nor predicted."""
    known = np.array(values)[~np.isnan(values)]
    return Spread(
        float(known.mean()) if len(known) else None, float(known.std(ddof=1)) if len(known) > 1 else None
    )


def difference(values: Sequence[float], baseline: Sequence[float]) -> Difference:
    """Return the difference of the means, with Welch's interval.

    Runs are not paired by seed: once their inputs differ, two networks draw different weights from it.
    """
    mean = float(np.mean(values) - np.mean(baseline))
    if min(len(values), len(baseline)) < 2:
        return Difference(mean)
    if not np.ptp(values) and not np.ptp(baseline):
        return Difference(mean, mean, mean)
    from scipy.stats import ttest_ind  # slow to import, and an experiment's report has no use for it

    with warnings.catch_warnings(action="ignore"):  # scipy suspects rounding when one side does not vary
        low, high = ttest_ind(values, baseline, equal_var=False).confidence_interval(CONFIDENCE_LEVEL)
    return Difference(mean, float(low), float(high))
