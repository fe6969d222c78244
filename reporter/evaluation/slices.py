"""An event's figures on parts of the rows: folds or periods."""

import numpy as np
import pandas as pd

from reporter.dataset.dataset import Dataset
from reporter.evaluation.cases import Cases
from reporter.evaluation.clauses import FEWEST_ROWS
from reporter.evaluation.metrics import confusion_of, metric, named, ranking_metrics
from reporter.record.event import Fold
from reporter.record.measures import Metric
from reporter.scoring.folds import Folds
from reporter.stats.arrays import Estimate, Ints
from reporter.stats.decisions import Decisions, decision_estimates
from reporter.stats.discrimination import ScoredSample, auc_estimate
from reporter.stats.intervals import combine
from reporter.stats.ranking import Ranking


def by_fold(
    dataset: Dataset, cases: Cases, decisions: Decisions, scored: ScoredSample | None
) -> tuple[list[Fold], list[Ranking]]:
    """With each fold's sorted scores, which are costly to make twice."""

    def measure(rows: Ints) -> tuple[Fold, Ranking | None]:
        inside = Decisions(decisions.sample.take(rows), decisions.flagged[rows])
        own = scored and ScoredSample(inside.sample, scored.y_score[rows])
        areas = ranking_metrics(own)
        confusion, metrics = confusion_of(inside.totals), named(decision_estimates(inside)) | areas
        start = end = None
        if (column := dataset.roles.time) is not None and dataset.time is not None:
            # Periods such as "Q1 2024" have an order only as times.
            moments, times = (
                dataset.values(column).iloc[cases.rows].iloc[rows],
                dataset.time[cases.rows][rows],
            )
            start, end = _moment(moments.iloc[times.argmin()]), _moment(moments.iloc[times.argmax()])
        fold = Fold(rows=len(rows), start=start, end=end, confusion=confusion, metrics=metrics)
        return fold, own.ranking if own else None

    found = cases.each(measure, _large_enough(cases.folds) if cases.folds else [])
    return [fold for fold, _ in found], [ranking for _, ranking in found if ranking]


def _large_enough(folds: Folds) -> list[Ints]:
    """Each fold's rows. One too small to hide a person is joined to its neighbour."""
    parts: list[Ints] = []
    for fold in range(folds.count):
        rows = np.flatnonzero(folds.of_row == fold)
        small = parts and min(len(rows), len(parts[-1])) < FEWEST_ROWS
        parts.append(np.append(parts.pop(), rows) if small else rows)
    return parts


def _moment(value: pd.Timestamp | float | str) -> str:
    if isinstance(value, str):
        return value
    return f"{value:%Y-%m-%d}" if isinstance(value, pd.Timestamp) else f"{value:.10g}"


def decline(cases: Cases, scored: ScoredSample | None) -> Metric | None:
    """How far the latest period's AUC lies under that of all earlier ones."""
    if cases.folds is None or not cases.folds.forward or scored is None:
        return None
    latest = cases.folds.of_row == cases.folds.count - 1
    areas: list[Estimate] = []
    for rows in (~latest, latest):
        part = ScoredSample(scored.sample.take(rows), scored.y_score[rows])
        if not part.has_both_classes:
            return metric(None, "one-class-period")
        areas.append(auc_estimate(part))
    return metric(combine(areas[0], areas[1], (1, -1)))
