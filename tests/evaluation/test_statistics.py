import numpy as np
import pytest

from midrib.evaluation.statistics import difference, spread


def test_welchs_interval_by_hand():
    # Both variances are 1, so there are 4 degrees of freedom, whose 97.5% point is 2.7764.
    reach = 2.7764 * (2 / 3) ** 0.5
    assert difference([4, 5, 6], [1, 2, 3]) == pytest.approx((3, 3 - reach, 3 + reach), abs=1e-3)
    assert difference([4, 5, 6], [1, 2, 3]).is_clear and not difference([3, 4, 5], [1, 2, 3]).is_clear


def test_the_interval_holds_the_truth_19_times_in_20_whatever_the_spreads():
    rng = np.random.default_rng(0)
    found = [difference(rng.normal(1, 3, 3), rng.normal(0, 1, 3)) for _ in range(600)]
    assert np.mean([each.low < 1 < each.high for each in found]) == pytest.approx(0.95, abs=0.025)


def test_one_seed_has_no_spread_and_like_seeds_have_none_to_speak_of():
    assert spread([0.5]) == (0.5, None) and difference([0.5], [0.25]) == (0.25, None, None)
    assert difference([0.5, 0.5], [0.25, 0.25]) == (0.25, 0.25, 0.25)
    assert difference([1, 1, 1], [1, 2, 3]) == pytest.approx((-1, -3.484, 1.484), abs=1e-3)


def test_a_class_that_some_runs_lack():
    assert spread([np.nan, 1, 3]) == pytest.approx((2, 2**0.5)) and spread([np.nan]) == (None, None)
