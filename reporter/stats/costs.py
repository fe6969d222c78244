"""What decisions cost when a miss is worth some number of false alarms."""

from collections.abc import Iterable

import numpy as np

from reporter.stats.arrays import Floats
from reporter.stats.ranking import Ranking


def best_errors(folds: Iterable[Ranking], cuts: Floats, ratios: Floats) -> tuple[Floats, Floats]:
    """Misses and false alarms at each cost ratio, with each fold cut where the others cost least."""
    cuts = np.concatenate([[np.inf], cuts[::-1], [-np.inf]])
    counts = np.array([[fold.events.at_least(cuts), fold.others.at_least(cuts)] for fold in folds])
    misses, alarms = np.zeros(len(ratios)), np.zeros(len(ratios))
    for (tp, fp), (other_tp, other_fp) in zip(counts, counts.sum(axis=0) - counts, strict=True):
        best = (other_fp - ratios[:, None] * other_tp).argmin(axis=1)
        misses += tp[-1] - tp[best]
        alarms += fp[best]
    return misses, alarms


def net_benefit(tp: Floats | float, fp: Floats | float, total: float, risk: Floats) -> Floats:
    """Vickers and Elkin (2006): events caught per row, less false alarms at the odds of `risk`."""
    return np.asarray((tp - fp * risk / (1 - risk)) / total)


def probability_cost(ratios: Floats, event_rate: float) -> Floats:
    """Drummond and Holte's (2006) axis: the events' share of the worst possible cost."""
    return ratios * event_rate / (ratios * event_rate + 1 - event_rate)
