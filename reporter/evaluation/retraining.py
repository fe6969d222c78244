"""Widening intervals where the folds' models plainly differ.

With few events, each fold's model puts its cut in a slightly different place. Measures that rest
on many other rows then vary far more between folds than sampling explains, and their intervals
would be much too narrow: specificity's covered the truth 55% of the time at 30 events in 30,000.
"""

import math

import numpy as np
from scipy.special import chdtri, stdtrit

from reporter.stats.arrays import Z95, Estimate
from reporter.stats.decisions import Decisions, measures_of
from reporter.training.folds import Folds

OF_OTHER_ROWS = ("accuracy", "specificity", "false_alarm_rate", "alert_rate", "cost")
CHANCE = 0.1  # of widening when the models do not differ


def allow_for_retraining(
    estimates: dict[str, Estimate | None], decisions: Decisions, folds: Folds | None
) -> dict[str, Estimate | None]:
    if folds is None or not folds.trained or folds.forward:
        return estimates
    masks = [folds.of_row == fold for fold in range(folds.count)]
    parts = [Decisions(decisions.sample.take(rows), decisions.flagged[rows]) for rows in masks]
    by_fold = measures_of(np.array([part.totals for part in parts]))
    if decisions.sample.costs is not None:
        by_fold["cost"] = np.array([part.cost for part in parts])
    freedom, widened = folds.count - 1, dict(estimates)
    for name in OF_OTHER_ROWS:
        found = estimates.get(name)
        if found is None or found.low is None or found.high is None:
            continue
        seen, expected = by_fold[name].var(ddof=1) / folds.count, ((found.high - found.low) / (2 * Z95)) ** 2
        if seen * freedom > expected * chdtri(freedom, CHANCE):
            extra = stdtrit(max(freedom, 4), 0.975) * math.sqrt(seen - expected)
            low = max(found.value - math.hypot(found.value - found.low, extra), 0.0)
            high = found.value + math.hypot(found.high - found.value, extra)
            widened[name] = found._replace(low=low, high=high if name == "cost" else min(high, 1.0))
    return widened
