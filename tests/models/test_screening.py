import numpy as np
import pandas as pd
import pytest
from scipy.stats import kruskal

from reporter.models.screening import Screen, _signal, columns_to_keep
from tests.samples import audit_table, value

ALONE = {"model": "boosting", "strategies": "none", "repeats": 1, "skip": "drivers,segments,stress"}


def noise(rows, columns, rng):
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")


def test_a_difference_in_level_spread_or_gaps_is_kept():
    rng = np.random.default_rng(0)
    frame, y = noise(300, 1000, rng), rng.choice(["a", "b", "c"], 300)
    frame["x7"] += y == "a"
    frame["x400"] *= np.where(y == "b", 4, 1)
    frame["x999"] = frame.x999.mask(rng.random(300) < np.where(y == "c", 0.5, 0.05))
    frame["x1"], frame["x2"] = 1.0, np.nan
    assert Screen(3).fit(frame, y).kept_ == ["x7", "x400", "x999"]


def test_a_column_of_two_values_is_ranked_by_kruskal_and_wallis_alone():
    rng = np.random.default_rng(1)
    flags, y = (rng.random((200, 6)) < 0.3).astype(float), rng.integers(3, size=200)
    expected = [kruskal(*(column[y == label] for label in range(3))).statistic for column in flags.T]
    assert _signal(flags, y) * 199 / 200 == pytest.approx(expected)


def test_only_files_with_more_number_columns_than_rows_are_screened():
    rng = np.random.default_rng(2)
    shapes = [(200, 400), (200, 250), (500, 400), (1000, 1001)]
    assert [columns_to_keep(noise(*shape, rng), 2) for shape in shapes] == [100, None, None, 125]


@pytest.mark.slow
def test_screening_finds_no_skill_in_noise_and_the_report_states_it(tmp_path):
    """Chosen on all rows, 100 of these columns would give a ROC AUC near 0.9."""
    rng = np.random.default_rng(3)
    frame = noise(200, 2000, rng).assign(y=rng.random(200) < 0.3)
    result = audit_table(frame, out=tmp_path, format="html", **ALONE)
    assert value(result, "roc_auc") < 0.62 and result.record.validation.screened == 100
    assert "Each fit used the 100 number columns" in (tmp_path / "report.html").read_text()
