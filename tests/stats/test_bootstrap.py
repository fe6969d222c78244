import numpy as np
import pytest
from scipy import stats

from reporter.stats.bootstrap import make_bootstrap, skewed_mean


def test_a_skewed_mean_is_covered():
    rng, bootstrap = np.random.default_rng(0), make_bootstrap(30, None, 0)
    found = [skewed_mean(bootstrap, rng.normal(size=30) ** 2, None) for _ in range(1500)]
    assert 0.93 < np.mean([one.low <= 1 <= one.high for one in found]) < 0.98


def test_without_skew_the_interval_is_near_students():
    amounts = np.random.default_rng(0).normal(100, size=500)
    found = skewed_mean(make_bootstrap(500, None, 0), amounts, None)
    expected = stats.ttest_1samp(amounts, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, abs=0.01)


def test_weights_give_the_weighted_mean_and_one_amount_no_interval():
    amounts, weight = np.array([1.0, 5.0]), np.array([3.0, 1.0])
    assert skewed_mean(make_bootstrap(2, None, 0), amounts, weight).value == 2
    assert skewed_mean(make_bootstrap(1, None, 0), amounts[:1], None).low is None
