"""Choosing where to cut."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit

from reporter.stats.arrays import Bools, Floats, ratio
from reporter.stats.ranking import Ranking
from reporter.stats.recalibration import fit_risk_curve, gather_runs

Aim = Literal["cost", "capacity", "precision", "recall", "f1"]
SLACK = 1e-9  # rounding must not decide whether 8 of 10 meets a floor of 0.8
ANY_SCORE = -sys.float_info.max  # flags every row but those shut out with minus infinity
NEAR_ALERTS = 0.0005  # the share of alerts that a shorter threshold may differ by
NEAR_LOG_ODDS = 0.05
CLEARLY_WORSE = 3.0  # standard errors; more than usual, since the lowest point was searched for


@dataclass(frozen=True)
class Objective:
    aim: Aim = "f1"
    capacity: float | None = None  # the share of rows that can be reviewed
    min_recall: float | None = None
    min_precision: float | None = None

    @property
    def declared(self) -> bool:
        return self != Objective()


class Choice(NamedTuple):
    threshold: float  # minus infinity flags every row, infinity none
    floors_met: bool = True


def choose_threshold(
    ranking: Ranking, goal: Objective, lowest: float = -np.inf, cheapest: float | None = None
) -> Choice:
    """The best cut from `lowest` up that keeps the floors; of equally good ones, that with fewest alerts.

    A capacity sets `lowest`. With costs, the best is the one nearest to `cheapest`.
    """
    cheapest = None if cheapest is None else max(cheapest, lowest)
    # Only a cut at an event's score can be best, apart from these.
    given = [np.inf, lowest if cheapest is None else cheapest]
    cuts = np.union1d(ranking.steps[ranking.steps >= lowest], given)[::-1]
    alerts, recall, precision = _rates(ranking, cuts)
    if cheapest is not None:
        merit = np.where(cuts == cheapest, 1, -np.abs(alerts - ranking.alerts(cheapest)))
    elif goal.aim == "capacity":
        merit = -cuts
    else:
        f1 = ratio(2 * recall * precision, recall + precision, 0)
        merit = {"f1": f1, "precision": precision, "recall": recall}[goal.aim]

    allowed = _keeps_floors(goal, recall, precision)
    floors_met = bool(allowed.any())
    if not floors_met:  # come as near as may be to the recall floor, and then to the precision floor
        allowed = recall >= min(goal.min_recall or 0, recall.max()) - SLACK
        allowed &= precision >= min(goal.min_precision or 0, precision[allowed].max()) - SLACK
    best = int(np.flatnonzero(allowed)[merit[allowed].argmax()])
    if cuts[best] in given:
        return Choice(float(cuts[best]), floors_met)
    same = _midway_down(ranking, float(cuts[best]))
    short = np.array([*_roundings(same)] if same > ANY_SCORE else [same])
    near = np.abs(ranking.alerts(short) - alerts[best]) <= NEAR_ALERTS * alerts[best]
    near &= (short >= lowest) & (_keeps_floors(goal, *_rates(ranking, short)[1:]) == floors_met)
    return Choice(float(short[near][0]) if near.any() else max(same, lowest), floors_met)


def _rates(ranking: Ranking, cuts: Floats) -> tuple[Floats, Floats, Floats]:
    caught = ranking.events.at_least(cuts)
    alerts = caught + ranking.others.at_least(cuts)
    return alerts, ratio(caught, ranking.events.total, 0), ratio(caught, alerts, 0)


def _keeps_floors(goal: Objective, recall: Floats, precision: Floats) -> Bools:
    return (recall >= (goal.min_recall or 0) - SLACK) & (precision >= (goal.min_precision or 0) - SLACK)


def cheapest_threshold(ranking: Ranking, probability: bool) -> float:
    """Where a smooth fit says that misses begin to outweigh false alarms.

    The lowest point of the cost curve follows the noise. It stands in only where there is no fit,
    or the fit is clearly worse.
    """
    assert ranking.costs is not None
    cuts = np.concatenate([[-np.inf, np.inf], ranking.steps[::-1]])
    lowest = float(cuts[ranking.cost(cuts).argmin()])
    if (smooth := _smooth_cut(ranking, probability)) is not None:
        between = [(abs(side.at_least(smooth) - side.at_least(lowest)), side) for side in ranking.costs]
        se = math.sqrt(sum(amount * side.typical for amount, side in between)) / ranking.total
        if ranking.cost(smooth) - ranking.cost(lowest) <= CLEARLY_WORSE * se:
            return smooth
    return _midway_down(ranking, lowest)


def _smooth_cut(ranking: Ranking, probability: bool) -> float | None:
    assert ranking.costs is not None
    curve = fit_risk_curve(*ranking.costs, probability)
    if curve is None:
        return None
    # A bent curve may cross zero twice, so add up what flagging is expected to save from the top down.
    scores, amounts = np.concatenate([gather_runs(side) for side in ranking.costs], axis=1)
    scores, run = np.unique(scores, return_inverse=True)
    saved = np.cumsum((np.bincount(run, amounts) * (2 * expit(curve.at(scores)) - 1))[::-1])[::-1]
    first = int(saved.argmax())
    if saved[first] <= 0 or first == 0:
        return np.inf if saved[first] <= 0 else -np.inf
    between = np.linspace(scores[first - 1], scores[first], 200)[1:]
    exact = between[np.argmax(curve.at(between) >= 0)]
    short = np.array([*_roundings(float(exact))])
    near = np.abs(curve.at(short) - curve.at(exact)) <= NEAR_LOG_ODDS
    near &= np.abs(ranking.alerts(short) - ranking.alerts(exact)) <= NEAR_LOG_ODDS * ranking.alerts(exact)
    return float(short[near][0])


def threshold_for(ranking: Ranking, alerts: float, at_most: bool = True) -> float:
    """The cut that raises so many alerts; where scores tie, fewer, or else the nearest number."""
    if not alerts:
        return np.inf
    edge = ranking.cutoff(alerts * (1 - SLACK))
    over, under = ranking.alerts(edge) - alerts, alerts - ranking.alerts(edge, strictly=True)
    if over > (SLACK * alerts if at_most else under):
        above = (side.scores[np.searchsorted(side.scores, edge, "right") :] for side in ranking.sides)
        edge = float(min((score for scores in above for score in scores[:1]), default=np.inf))
    return _midway_down(ranking, edge)


def _midway_down(ranking: Ranking, cut: float) -> float:
    """A round number in the gap under a cut: it flags the same rows, and carries over better to new ones."""
    if math.isinf(cut):
        return cut
    below = (side.scores[: np.searchsorted(side.scores, cut)] for side in ranking.sides)
    lower = float(max((score for scores in below for score in scores[-1:]), default=-np.inf))
    if math.isinf(lower):
        return ANY_SCORE if ranking.span[0] == -np.inf else lower
    return roundest(lower, cut)


def finite_threshold(threshold: float, ranking: Ranking) -> float:
    """A round number that flags the same rows, for a cut that flags all of them or none."""
    low, high = ranking.span
    room = (high - low) / 10 or abs(high) / 10 or 1.0
    if threshold <= ANY_SCORE:
        return 0.0 if low >= 0 else roundest(low - room, low)
    if threshold == np.inf:
        return 1.0 if low >= 0 and high < 1 else roundest(high, max(high + room, np.nextafter(high, np.inf)))
    return threshold


def roundest(above: float, up_to: float) -> float:
    """The number with the fewest digits in a gap."""
    return next((cut for cut in _roundings(above / 2 + up_to / 2) if above < cut <= up_to), float(up_to))


def _roundings(value: float) -> Iterator[float]:
    """From the shortest to the value itself."""
    first = -math.floor(math.log10(abs(value))) if value else 0
    yield from (round(float(value), digits) + 0.0 for digits in range(max(first - 2, -307), first + 16))
    yield float(value)
