"""Paired differences between two models on the same rows."""

import numpy as np

from reporter.evaluation.metrics import Judged, metric
from reporter.evaluation.top_k import precision_draws
from reporter.record.measures import Metric, Metrics
from reporter.stats.bootstrap import spread
from reporter.stats.discrimination import paired_delong_se
from reporter.stats.significance import mcnemar, normal_difference

COMPARED = (
    "roc_auc", "average_precision", "accuracy", "balanced_accuracy", "recall", "precision", "specificity",
    "f1", "mcc", "brier", "precision_at_k", "cost", "macro_recall", "macro_precision", "macro_f1",
)  # fmt: skip


def differences(a: Judged, b: Judged) -> Metrics:
    return {name: difference(a, b, name) for name in COMPARED if name in a.metrics}


def difference(a: Judged, b: Judged, name: str) -> Metric:
    """`a` less `b`: DeLong for AUC, McNemar for decisions, and otherwise the paired bootstrap."""
    first, second = a.metrics[name], b.metrics[name]
    if first.value is None or second.value is None:
        return metric(None, first.reason or second.reason or "")
    value, sample = first.value - second.value, a.cases.samples[0]
    textbook = sample.plain and len(a.cases.samples) == 1
    scored = a.scored[0], b.scored[0]
    if name == "roc_auc" and textbook and scored[0] and scored[1]:
        return metric(normal_difference(value, paired_delong_se(scored[0], scored[1])))
    if name == "precision_at_k" and scored[0] and scored[1]:
        draws = precision_draws(a.cases, scored[0]) - precision_draws(a.cases, scored[1])
    else:
        draws = a.draws(name) - b.draws(name)
    estimate = normal_difference(value, spread(draws), sample.z)
    rows = {"accuracy": slice(None), "recall": sample.y_true, "specificity": ~sample.y_true}.get(name)
    if textbook and rows is not None:
        right = [(judged.scores.flagged[0] == sample.y_true)[rows] for judged in (a, b)]
        only = np.count_nonzero(right[0] & ~right[1]), np.count_nonzero(right[1] & ~right[0])
        estimate = estimate._replace(p_value=mcnemar(int(only[0]), int(only[1])))
    return metric(estimate)
