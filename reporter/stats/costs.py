"""What decisions cost when a miss is worth some number of false alarms."""

from collections.abc import Iterable

import numpy as np

from reporter.stats.arrays import Floats
from reporter.stats.ranking import Ranking


def best_errors(pairs: Iterable[tuple[Ranking, ...]], cuts: Floats, ratios: Floats) -> tuple[Floats, Floats]:
    """Misses and false alarms at each cost ratio, with the cut chosen on one ranking and scored on its pair."""
    cuts = np.concatenate([[np.inf], cuts[::-1], [-np.inf]])
    misses, alarms = np.zeros(len(ratios)), np.zeros(len(ratios))
    for chosen_on, scored_on in pairs:
        costs = chosen_on.others.at_least(cuts) - ratios[:, None] * chosen_on.events.at_least(cuts)
        best = cuts[costs.argmin(axis=1)]
        misses += scored_on.events.total - scored_on.events.at_least(best)
        alarms += scored_on.others.at_least(best)
    return misses, alarms


def net_benefit(tp: Floats | float, fp: Floats | float, total: float, risk: Floats) -> Floats:
    """Vickers and Elkin (2006): events caught per row, less false alarms at the odds of `risk`."""
    return np.asarray((tp - fp * risk / (1 - risk)) / total)


def probability_cost(ratios: Floats, event_rate: float) -> Floats:
    """Drummond and Holte's (2006) axis: the events' share of the worst possible cost."""
    return ratios * event_rate / (ratios * event_rate + 1 - event_rate)
