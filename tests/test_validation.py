"""A slice of the validation study. So few trials catch a broken method, not a slightly worse one."""

import numpy as np
import pytest

from validation.study import run


def test_intervals_cover():
    results = run("intervals", trials=6, jobs=1)
    assert len(results) == 124 and [one.what for one in results if not one.met(slack=0.2)] == []
    assert np.mean([one.value for one in results]) > 0.92


@pytest.mark.parametrize(("part", "slack"), [("optimism", 0.15), ("alarms", 0.25), ("faults", 0.21)])
def test_other_targets_are_near(part, slack):
    results = run(part, trials=4, jobs=1)
    assert results and [one.what for one in results if not one.met(slack)] == []
