import sys

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy.special import expit
from sklearn.metrics import average_precision_score

import reporter
from reporter.models.thinning import sampling_weights
from tests.samples import audit_table, table, value

ALONE = {"model": "boosting", "strategies": "none", "repeats": 1, "folds": 3}


@pytest.mark.slow
def test_without_openmp_scikit_learn_stands_in_and_the_report_says_so(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    result = audit_table(table(), out=tmp_path, format="html", **ALONE)
    assert result.record.subject.engine == "scikit-learn" and value(result, "roc_auc") > 0.8
    assert "LightGBM could not be loaded" in (tmp_path / "report.html").read_text()
    with pytest.raises(reporter.MachineError, match="libgomp1"):
        audit_table(table(), engine="lightgbm", **ALONE)


def test_an_engine_is_refused_where_nothing_is_boosted():
    with pytest.raises(reporter.InputError, match="--engine"):
        audit_table(table(), model="logistic", engine="lightgbm")


@pytest.mark.slow
def test_a_missing_category_is_learned_as_one_of_its_own():
    rng = np.random.default_rng(0)
    kind = rng.choice(np.array([None, *"abcdefgh"]), 3000)
    frame = pd.DataFrame({"x": rng.random(3000), "kind": kind})
    frame["y"] = rng.random(3000) < np.where(frame.kind.isna() | (frame.kind == "c"), 0.7, 0.01)
    assert value(audit_table(frame, **ALONE), "roc_auc") > 0.9


@pytest.mark.slow
def test_three_columns_that_matter_only_together_are_learned():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 3))).add_prefix("x")
    frame["y"] = (frame > 0.3).sum(axis=1) % 2
    assert value(audit_table(frame, **ALONE), "roc_auc") > 0.98


def rare_events(rows, rate, rng):
    inputs = rng.normal(size=(rows, 4))
    risk = expit(2.5 * (inputs[:, 0] * inputs[:, 1] + inputs[:, 2]) + np.log(rate) - 6)
    return inputs, (rng.random(rows) < risk).astype(int), risk


def test_sampled_rows_stand_for_all_and_keep_every_rare_one():
    inputs, y, risk = rare_events(80_000, 0.05, np.random.default_rng(1))
    pilot = LGBMClassifier(n_jobs=1, verbose=-1)
    weights = sampling_weights(pilot, inputs, y, None, seed=0)
    assert (weights[y == 1] == 1).all() and np.count_nonzero(weights) < len(y) / 2
    assert weights.sum() == pytest.approx(len(y), rel=0.03)
    assert weights @ risk == pytest.approx(risk.sum(), rel=0.02)
    assert sampling_weights(pilot, inputs[:30_000], y[:30_000], None, seed=0) is None


@pytest.mark.slow
def test_very_rare_events_are_ranked_nearly_as_their_true_risk_does():
    """LightGBM's defaults diverge here. The file is large enough for its common rows to be sampled."""
    inputs, y, risk = rare_events(120_000, 0.005, np.random.default_rng(2))
    result = audit_table(pd.DataFrame(inputs).add_prefix("x").assign(y=y), **ALONE)
    assert y.mean() < 0.005 and result.record.validation.thinned
    assert value(result, "average_precision") > 0.8 * average_precision_score(y, risk)
    assert result.record.event.calibration.raw.observed_over_expected.value == pytest.approx(1, abs=0.2)
