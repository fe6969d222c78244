import numpy as np
import pytest
from hypothesis import given
from scipy.stats import binomtest
from sklearn import metrics

from reporter.stats.decisions import Decisions, decision_estimates
from tests.samples import sample, scored_rows

ORACLES = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "recall": metrics.recall_score,
    "precision": metrics.precision_score,
    "f1": metrics.f1_score,
    "mcc": metrics.matthews_corrcoef,
    "specificity": lambda y, said, **weight: metrics.recall_score(~y, ~said, **weight),
    "other_f1": lambda y, said, **weight: metrics.f1_score(~y, ~said, **weight),
}


def estimates(tp, fn, fp, tn, **design):
    sizes = [tp, fn, fp, tn]
    y, said = np.repeat([True, True, False, False], sizes), np.repeat([True, False, True, False], sizes)
    return decision_estimates(Decisions(sample(y, **design), said))


@given(scored_rows())
@pytest.mark.slow
def test_measures_agree_with_scikit_learn_and_lie_in_their_intervals(rows):
    y, score, weight = rows
    said = score >= 0.5
    found = decision_estimates(Decisions(sample(y, weight), said))
    for name, oracle in ORACLES.items():
        if found[name] is None:
            assert name in ("precision", "mcc") and len(set(said)) == 1
            continue
        assert found[name].value == pytest.approx(oracle(y, said, sample_weight=weight), abs=1e-9)
        assert found[name].low - 1e-12 <= found[name].value <= found[name].high + 1e-12


@pytest.mark.parametrize("caught", [0, 1, 17, 40])
def test_rates_have_wilson_intervals(caught):
    recall = estimates(caught, 40 - caught, 5, 200)["recall"]
    assert (recall.low, recall.high) == pytest.approx(binomtest(caught, 40).proportion_ci(method="wilson"))
    one_sided = binomtest(caught, 40, alternative="less").proportion_ci(method="wilson")
    assert recall.at_most == pytest.approx(one_sided.high)


def test_repeating_rows_within_clusters_does_not_narrow_an_interval():
    once = estimates(60, 40, 30, 300)["recall"]
    tenfold = estimates(600, 400, 300, 3000, cluster=np.arange(4300) // 10)["recall"]
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high), abs=0.003)


def test_no_false_alarm_among_heavy_rows_leaves_precision_in_doubt():
    weight = np.repeat([1.0, 100.0], [100, 200])
    assert estimates(50, 50, 0, 200, weight=weight)["precision"].low < 0.2


@pytest.mark.parametrize("events", [0, 40, 900])
def test_draws_are_the_resampled_counts_however_few_rows_are_flagged_or_events(events):
    rng = np.random.default_rng(0)
    y, said = (rng.permutation(3000) < events for _ in range(2))
    rows = sample(y)
    times = rows.bootstrap.multipliers[:, rows.bootstrap.block]
    cells = np.column_stack([~y & ~said, ~y & said, y & ~said, y & said])
    assert np.array_equal(Decisions(rows, said).draws, times @ cells)
