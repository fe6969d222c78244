"""Counts of right and wrong decisions, and the measures that follow from them."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from reporter.stats.arrays import Z95, Z95_ONE_SIDED, Bools, Estimate, Floats, Ints, ratio
from reporter.stats.bootstrap import DRAWS, lean, percentile_interval
from reporter.stats.intervals import combine, wilson
from reporter.stats.sample import Sample

TN, FP, FN, TP = range(4)
FEW_ROWS = 200  # which are quicker to resample one by one than by block

# Each rate: the cells that count for it, and the rest of its denominator.
RATES = {
    "accuracy": ([TP, TN], [FP, FN]),
    "recall": ([TP], [FN]),
    "precision": ([TP], [FP]),
    "specificity": ([TN], [FP]),
    "negative_predictive_value": ([TN], [FN]),
    "false_alarm_rate": ([FP], [TN]),
    "alert_rate": ([TP, FP], [TN, FN]),
    "event_rate": ([TP, FN], [TN, FP]),
}


def measures_of(totals: Floats) -> dict[str, Floats]:
    """Every measure of (..., 4) totals in the order TN, FP, FN, TP; NaN where undefined."""
    tn, fp, fn, tp = np.moveaxis(totals, -1, 0)
    measures = {
        name: ratio(totals[..., hits].sum(-1), totals[..., hits + rest].sum(-1))
        for name, (hits, rest) in RATES.items()
    }
    return measures | {
        "balanced_accuracy": (measures["recall"] + measures["specificity"]) / 2,
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "other_f1": ratio(2 * tn, 2 * tn + fp + fn),
        "mcc": ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
    }


@dataclass(frozen=True, eq=False)
class Decisions:
    """Which rows of a sample were flagged."""

    sample: Sample
    flagged: Bools

    @cached_property
    def cell(self) -> Ints:
        return np.asarray(self.sample.y_true.view(np.int8) * np.int8(2) + self.flagged.view(np.int8))

    @cached_property
    def rows(self) -> Floats:
        return np.array([np.count_nonzero(self.cell == cell) for cell in range(4)], dtype=float)

    @cached_property
    def totals(self) -> Floats:
        return self.rows if self.sample.weight is None else self._sum(self.sample.weight)

    @cached_property
    def squares(self) -> Floats:
        return self.rows if self.sample.weight is None else self._sum(self.sample.weight**2)

    def _sum(self, amount: Floats) -> Floats:
        return np.bincount(self.cell, amount, 4).astype(float)

    @cached_property
    def by_cluster(self) -> Floats | None:
        """Clusters x cells."""
        cluster = self.sample.cluster
        if cluster is None:
            return None
        size = 4 * (int(cluster.max(initial=0)) + 1)
        return np.bincount(cluster * 4 + self.cell, self.sample.weight, size).reshape(-1, 4).astype(float)

    @cached_property
    def draws(self) -> Floats:
        sample = self.sample
        if sample.weight is not None or self.rows[TN] < len(self.cell) - FEW_ROWS:
            return sample.bootstrap.totals(self.cell, 4, sample.weight)
        # As for each of many classes. Counts are whole, so what is left over is exact.
        few = np.flatnonzero(self.cell != TN)
        draws = sample.bootstrap.take(few).totals(self.cell[few], 4, None)
        draws[:, TN] = sample.total_draws - draws.sum(axis=1)
        return draws

    @cached_property
    def prior(self) -> Floats:
        """Half a row in each cell (Jeffreys), so that an empty cell is not taken as certain."""
        weights = [self.typical_weight([cell]) for cell in range(4)]
        return _half_rows() * weights

    def typical_weight(self, cells: list[int]) -> float:
        """The weight of one row of these cells or, if they are empty, of their class."""
        for among in (cells, [*cells, *(cell ^ 1 for cell in cells)]):
            if self.totals[among].sum():
                return float(self.squares[among].sum() / self.totals[among].sum())
        return 1.0

    def one_row(self, name: str) -> float:
        """How far a measure moves when one event, and independently one other row, is decided differently."""
        weights = np.array([self.typical_weight(cells) for cells in ([FN, TP], [FP, TN])])
        if name == "cost":
            return math.hypot(*weights * self.typical_costs[[FN, FP]]) / self.sample.total
        moved = np.array([self.totals, self.totals])
        for totals, cells, weight in zip(moved, ([FN, TP], [FP, TN]), weights, strict=True):
            smaller, larger = sorted(cells, key=totals.__getitem__)
            totals[[smaller, larger]] += np.array([1, -1]) * min(weight, totals[larger])
        return math.hypot(*np.nan_to_num(measures_of(moved)[name] - measures_of(self.totals)[name]))

    @property
    def alerts(self) -> float:
        return float(self.totals[[TP, FP]].sum())

    @cached_property
    def _row_stakes(self) -> Floats | None:
        """What a wrong answer would cost on each row, weighted; None if it goes by class alone."""
        assert self.sample.costs is not None
        if not self.sample.costs_by_row:
            return None
        return self.sample.weighted(np.where(self.sample.y_true, *self.sample.costs))

    @cached_property
    def typical_costs(self) -> Floats:
        """Of a wrong answer in each cell."""
        assert self.sample.costs is not None
        return np.repeat([np.mean(cost) for cost in self.sample.costs[::-1]], 2)

    @cached_property
    def stakes(self) -> Floats:
        """What each cell's rows would cost if all were answered wrongly."""
        return self.totals * self.typical_costs if self._row_stakes is None else self._sum(self._row_stakes)

    @cached_property
    def stake_draws(self) -> Floats:
        """Draws x cells, as means per row."""
        by_row = self._row_stakes
        stakes = (
            self.draws * self.typical_costs
            if by_row is None
            else self.sample.bootstrap.totals(self.cell, 4, by_row)
        )
        return ratio(stakes, self.draws.sum(axis=1, keepdims=True))

    def money(self, stakes: Floats) -> dict[str, Floats]:
        """The measures of cost, from (..., 4) stakes."""
        tn, fp, fn, tp = np.moveaxis(stakes, -1, 0)
        baseline = np.minimum(fn + tp, tn + fp) if self.sample.may_flag_all else fn + tp
        return {"cost": fn + fp, "baseline_cost": baseline, "saving": baseline - (fn + fp)}

    @property
    def cost(self) -> float:
        return float(self.stakes[[FN, FP]].sum() / self.sample.total)

    @cached_property
    def row_costs(self) -> Floats:
        assert self.sample.costs is not None
        return np.where(
            self.flagged == self.sample.y_true, 0.0, np.where(self.sample.y_true, *self.sample.costs)
        )


@cache
def _half_rows() -> Floats:
    return np.random.default_rng(0).gamma(0.5, size=(DRAWS, 4))


def rate(decisions: Decisions, hits: list[int], rest: list[int]) -> Estimate | None:
    """A share with Wilson's interval, on the number of independent rows that it is worth.

    Each side is counted in rows of its own typical weight and the odds are scaled back, which
    is exact when weights differ only by class. Clusters shrink both counts by the design effect.
    """
    sides = np.array([decisions.totals[hits].sum(), decisions.totals[rest].sum()])
    if not sides.sum():
        return None
    units = np.array([decisions.typical_weight(hits), decisions.typical_weight(rest)])
    counts = sides / units
    trials = counts.sum() / _design_effect(decisions, hits, rest, counts)

    def bounds(z: float) -> list[float]:
        ends = wilson(counts[0] / counts.sum(), trials, z)
        return [float(end * units[0] / (end * units[0] + (1 - end) * units[1])) for end in ends]

    low, high = bounds(Z95)
    value = float(sides[0] / sides.sum())
    return Estimate(value, low, high, at_most=bounds(Z95_ONE_SIDED)[1], trials=float(trials))


def _design_effect(decisions: Decisions, hits: list[int], rest: list[int], counts: Floats) -> float:
    """How many times clustering, and doubt about uneven weights, multiply the variance of the log-odds."""
    if decisions.by_cluster is None:
        uneven = (decisions.squares * decisions.rows > decisions.totals**2 * (1 + 1e-9)).any()
        return (decisions.sample.z / Z95) ** 2 if uneven else 1.0
    a, b = decisions.by_cluster[:, hits].sum(1), decisions.by_cluster[:, rest].sum(1)
    # Rows that agree within every cluster give the largest effect there can be.
    most = float(counts.sum() * ((a + b) @ (a + b)) / (a + b).sum() ** 2)
    if not counts.all():
        return max(most, 1.0)
    effect = float(((a / a.sum() - b / b.sum()) ** 2).sum() / (1 / counts).sum())
    return max(effect * (decisions.sample.z / Z95) ** 2, 1.0)


def decision_estimates(decisions: Decisions) -> dict[str, Estimate | None]:
    """Every measure of a set of decisions; None where it is undefined."""
    found = {name: rate(decisions, *cells) for name, cells in RATES.items()}
    recall, specificity = found["recall"], found["specificity"]
    mcc = float(measures_of(decisions.totals)["mcc"])
    smoothed = decisions.draws + decisions.prior
    events_are_rarer = decisions.totals[[TP, FN]].sum() <= decisions.totals[[TN, FP]].sum()
    found |= {
        "baseline_accuracy": rate(decisions, *RATES["event_rate"][:: -1 if events_are_rarer else 1]),
        "balanced_accuracy": recall and specificity and combine(recall, specificity, (0.5, 0.5)),
        "f1": _f1(rate(decisions, [TP], [FP, FN])),
        "other_f1": _f1(rate(decisions, [TN], [FP, FN])),
        "mcc": None
        if np.isnan(mcc)
        else percentile_interval(mcc, measures_of(smoothed)["mcc"], decisions.sample.z),
    }
    if (sample := decisions.sample).costs is not None:
        values = decisions.money(decisions.stakes / sample.total)
        draws = decisions.money(
            decisions.stake_draws + decisions.prior * decisions.typical_costs / sample.total
        )
        for name in ("cost", "saving"):
            drawn = lean(draws[name]) if sample.costs_by_row else draws[name]
            found[name] = percentile_interval(float(values[name]), drawn, sample.z)
        found["baseline_cost"] = Estimate(float(values["baseline_cost"]))
    return found


def _f1(jaccard: Estimate | None) -> Estimate | None:
    """F1 is 2J / (1 + J) for the share J = TP / (TP + FP + FN), so J's interval carries over."""
    return jaccard and jaccard.through(lambda share: 2 * share / (1 + share))
