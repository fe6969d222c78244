"""The named measures of a set of scores and decisions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reporter.evaluation.cases import Cases
from reporter.evaluation.retraining import allow_for_retraining
from reporter.evaluation.rewriting import no_narrower
from reporter.evaluation.top_k import top_k_estimates
from reporter.record.comparison import Measure
from reporter.record.measures import Confusion, Count, Metric, Metrics, Result, RuleKind, undefined
from reporter.scoring.predictions import Predictions
from reporter.stats.arrays import Bools, Estimate, Floats, ratio
from reporter.stats.bootstrap import lean, percentile_interval
from reporter.stats.calibration import observed_share
from reporter.stats.decisions import (
    FN,
    FP,
    TN,
    TP,
    Decisions,
    decision_estimates,
    measures_of,
)
from reporter.stats.discrimination import (
    ScoredSample,
    auc_estimate,
    average_precision_estimate,
    ks_estimate,
    macro_estimate,
)
from reporter.stats.ranking import average_precision, roc_auc
from reporter.stats.sample import Sample

WHY_UNDEFINED = {
    "accuracy": "no-rows",
    "baseline_accuracy": "no-rows",
    "balanced_accuracy": "one-class",
    "recall": "no-events",
    "precision": "no-alerts",
    "specificity": "all-events",
    "f1": "no-events-or-alerts",
    "mcc": "one-class-or-answer",
    "negative_predictive_value": "all-flagged",
    "other_f1": "all-flagged-events",
    "false_alarm_rate": "all-events",
    "alert_rate": "no-rows",
    "event_rate": "no-rows",
    "roc_auc": "one-class",
    "average_precision": "one-class",
    "gini": "one-class",
    "ks": "one-class",
    "brier": "not-probabilities",
    "precision_at_k": "no-capacity",
    "recall_at_k": "no-capacity",
    "cost": "no-costs",
    "baseline_cost": "no-costs",
    "saving": "no-costs",
}
NEED_SCORES = ("roc_auc", "average_precision", "gini", "brier")
MACRO = ("recall", "precision", "f1")


def metric(estimate: Estimate | None, why: str = "not-estimable") -> Metric:
    return undefined(why) if estimate is None else Metric(**estimate._asdict())


def unmeasured(names: Iterable[str], why: str) -> Metrics:
    return dict.fromkeys(names, undefined(why))


def count(value: float) -> Count:
    return int(value) if float(value).is_integer() else float(value)


def confusion_of(totals: Floats) -> Confusion:
    return Confusion(tp=count(totals[TP]), fp=count(totals[FP]), fn=count(totals[FN]), tn=count(totals[TN]))


def named(estimates: dict[str, Estimate | None]) -> Metrics:
    return {
        name: metric(found, WHY_UNDEFINED.get(name, "no-query-event")) for name, found in estimates.items()
    }


def ranking_metrics(scored: ScoredSample | None) -> Metrics:
    if scored is None:
        return unmeasured(("roc_auc", "average_precision"), "no-scores")
    if not scored.has_both_classes:
        return named({"roc_auc": None, "average_precision": None})
    return named({"roc_auc": auc_estimate(scored), "average_precision": average_precision_estimate(scored)})


def with_gini(metrics: Metrics) -> Metrics:
    """It is ROC AUC on a scale from -1 to 1, and so is its interval."""
    area = metrics["roc_auc"]
    if area.value is None:
        return metrics | {"gini": area}
    gini = Estimate(area.value, area.low, area.high).through(lambda auc: 2 * auc - 1)
    return metrics | {"gini": metric(gini._replace(se=area.se and 2 * area.se))}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One model's answers on the cases. What is costly is worked out once, when first asked for."""

    cases: Cases
    predictions: Predictions
    ranked_as: "Evaluation | None" = None  # the same scores under other decisions
    # Of cross-fitted decisions: the one rule that they stand for. Its cut is not quite the folds', so
    # their intervals take in its own.
    published: "Evaluation | None" = None

    def deciding(self, flagged: Bools, published: "Evaluation | None" = None) -> "Evaluation":
        return Evaluation(self.cases, replace(self.predictions, flagged=flagged), self, published)

    @cached_property
    def decisions(self) -> list[Decisions]:
        return [Decisions(*pair) for pair in zip(self.cases.samples, self.predictions.flagged, strict=True)]

    @cached_property
    def scored(self) -> list[ScoredSample | None]:
        if self.ranked_as is not None:
            return self.ranked_as.scored
        score = self.predictions.score
        return [
            None if score is None else ScoredSample(sample, score[i], self.cases.queries)
            for i, sample in enumerate(self.cases.samples)
        ]

    @cached_property
    def score_metrics(self) -> list[Metrics]:
        if self.ranked_as is not None:
            return self.ranked_as.score_metrics
        found = [ranking_metrics(scored) for scored in self.scored]
        for metrics, scored in zip(found, self.scored, strict=True):
            metrics["ks"] = (
                metric(ks_estimate(scored)) if scored and scored.has_both_classes else metrics["roc_auc"]
            )
            if scored is not None and self.predictions.probability:
                metrics["brier"] = metric(percentile_interval(*scored.means.error, scored.sample.z))
            if self.cases.top_k:
                no_scores = unmeasured(("precision_at_k", "recall_at_k"), "no-scores")
                metrics |= no_scores if scored is None else named(top_k_estimates(self.cases, scored))
        return found

    @cached_property
    def event_metrics(self) -> list[Metrics]:
        absent = named(dict.fromkeys(WHY_UNDEFINED))
        pairs = zip(self.decisions, self.score_metrics, strict=True)
        found = [
            allow_for_retraining(absent | named(decision_estimates(one)) | of_scores, self.cases.folds, one)
            for one, of_scores in pairs
        ]
        found = list(map(with_gini, found))
        return no_narrower(found, self.published.event_metrics) if self.published else found

    @cached_property
    def row_costs(self) -> Floats | None:
        """What the decisions on each row cost, over all events."""
        if self.cases.cost_matrix is not None:
            truth = np.argmax([sample.y_true for sample in self.cases.samples], axis=0)
            return np.asarray(self.cases.cost_matrix[truth, self.predictions.flagged.argmax(axis=0)])
        if self.cases.samples[0].costs is None:
            return None
        return np.asarray(sum(decisions.row_costs for decisions in self.decisions))

    @cached_property
    def metrics(self) -> Metrics:
        """The only event's measures, or the averages over several."""
        if not self.cases.several:
            return self.event_metrics[0]
        return no_narrower(_overall(self), self.published.metrics) if self.published else _overall(self)

    @cached_property
    def worst_event(self) -> int:
        """Of the events large enough to judge, the one most often missed."""
        found = measures_of(np.array([decisions.totals for decisions in self.decisions]))
        return min(self.cases.assessable, key=lambda index: (found["recall"][index], found["f1"][index]))

    @property
    def compared_by(self) -> str:
        """The measure by which one model is better than another."""
        name = goal_measure(self.cases, self.predictions.score is not None)
        return "macro_f1" if name == "f1" and self.cases.several else name

    def draws(self, name: str, events: slice = slice(None)) -> Floats:
        """Bootstrap draws of a measure over some events, or all. Two models' draws are paired."""
        name, decisions, scored = name.removeprefix("macro_"), self.decisions[events], self.scored[events]
        if name == "cost" and self.cases.cost_matrix is not None:
            assert self.row_costs is not None
            return self.cases.samples[0].mean_draws(self.row_costs)
        if name in ("cost", "saving"):
            return np.asarray(sum(one.money(one.stake_draws)[name] for one in decisions))
        if name == "gini":
            return 2 * self.draws("roc_auc", events) - 1
        if name == "brier":
            each = [s.means.error.draws for s in scored if s]
        elif name in NEED_SCORES:
            each = self.cases.each(lambda s: s.draws[name], [s for s in scored if s and s.has_both_classes])
        elif name == "accuracy" and self.cases.exclusive:
            return self.cases.samples[0].mean_draws(_right(self).y_true.astype(float))
        else:
            each = [measures_of(one.draws)[name] for one in decisions]
        return _mean_of_defined(np.array(each))


@dataclass(frozen=True, eq=False)
class AppliedRule:
    """A rule's own decisions, and the cross-fitted ones that say what to expect of it on new rows.

    They are the same where the rule was not chosen on these rows.
    """

    kind: RuleKind
    thresholds: dict[int, float]  # by event, where a threshold alone decides
    own: Evaluation
    expected: Evaluation

    @cached_property
    def at_half(self) -> "AppliedRule | None":
        """The usual cut, where probabilities are decided otherwise."""
        predictions = self.own.predictions
        if not predictions.probability or self.own.cases.exclusive:
            return None
        model = self.own.deciding(predictions.cut_at(0.5).flagged)
        if np.array_equal(model.predictions.flagged, predictions.flagged):
            return None
        return AppliedRule("threshold", dict.fromkeys(range(len(model.decisions)), 0.5), model, model)

    def result(self, index: int | None = None) -> Result:
        """For one event, or overall."""
        if index is None and self.own.cases.several:
            costs = self.own.row_costs
            own_cost = None if costs is None else self.own.cases.samples[0].mean(costs)
            return Result(own_cost=own_cost, metrics=self.expected.metrics)
        decisions = self.own.decisions[index or 0]
        return Result(
            threshold=self.thresholds.get(index or 0),
            confusion=confusion_of(decisions.totals),
            own_cost=None if decisions.sample.costs is None else decisions.cost,
            metrics=self.expected.event_metrics[index or 0],
        )


def goal_measure(cases: Cases, has_scores: bool) -> Measure:
    if cases.goal.aim == "cost" or not has_scores:
        return "cost" if cases.goal.aim == "cost" else "f1"
    return "precision_at_k" if cases.top_k else "average_precision"


def _mean_of_defined(each: Floats) -> Floats:
    return ratio(np.nansum(each, axis=0), np.isfinite(each).sum(axis=0, dtype=float))


def _right(evaluation: Evaluation) -> Sample:
    """The rows as a sample in which the event is being given the right class."""
    first = evaluation.cases.samples[0]
    right = np.any([d.sample.y_true & d.flagged for d in evaluation.decisions], axis=0)
    return Sample(right, first.bootstrap, first.weight, first.cluster)


def _overall(evaluation: Evaluation) -> Metrics:
    samples, z = evaluation.cases.samples, evaluation.cases.samples[0].z
    values = measures_of(np.array([decisions.totals for decisions in evaluation.decisions]))
    draws = measures_of(np.array([decisions.draws + decisions.prior for decisions in evaluation.decisions]))
    found: dict[str, Estimate | None] = {}
    if evaluation.cases.exclusive:
        found["accuracy"] = observed_share(_right(evaluation))
        found["baseline_accuracy"] = observed_share(samples[int(values["event_rate"].argmax())])
    else:
        found["accuracy"] = percentile_interval(
            float(values["accuracy"].mean()), evaluation.draws("accuracy"), z
        )
        found["baseline_accuracy"] = percentile_interval(
            float(1 - values["event_rate"].mean()), 1 - evaluation.draws("event_rate"), z
        )
    # As in scikit-learn, a class that is never predicted has a precision of 0.
    draws["precision"][np.isnan(values["precision"])] = 0
    for name in MACRO:
        found[f"macro_{name}"] = percentile_interval(
            float(np.nan_to_num(values[name]).mean()), draws[name].mean(axis=0), z
        )
    ranked = [scored for scored in evaluation.scored if scored and scored.has_both_classes]
    metrics = {name: metric(estimate) for name, estimate in found.items()}
    for name, area in (("average_precision", average_precision), ("roc_auc", roc_auc)):
        estimate = macro_estimate(ranked, area, evaluation.draws(name)) if ranked else None
        metrics[name] = metric(estimate, "no-scores")
    metrics |= named(_overall_costs(evaluation))
    return with_gini(allow_for_retraining(metrics, evaluation.cases.folds))


def _overall_costs(evaluation: Evaluation) -> dict[str, Estimate | None]:
    cases, costs = evaluation.cases, evaluation.row_costs
    if costs is None:
        return dict.fromkeys(("cost", "baseline_cost", "saving"))
    sample, cost = cases.samples[0], evaluation.draws("cost")
    if cases.cost_matrix is None:
        baseline = (
            sum(float(one.money(one.stakes)["baseline_cost"]) for one in evaluation.decisions) / sample.total
        )
        saving = evaluation.draws("saving")
    else:
        shares = measures_of(np.array([one.totals for one in evaluation.decisions]))["event_rate"]
        drawn = measures_of(np.array([one.draws for one in evaluation.decisions]))["event_rate"]
        baseline = float((shares @ cases.cost_matrix).min())
        # Half a row of the dearest error, which a small sample may lack altogether.
        cost = cost + evaluation.decisions[0].prior[:, TN] * cases.cost_matrix.max() / sample.total
        saving = (drawn.T @ cases.cost_matrix).min(axis=1) - cost
    cost, saving = (lean(one) if sample.costs_by_row else one for one in (cost, saving))
    return {
        "cost": percentile_interval(sample.mean(costs), cost, sample.z),
        "baseline_cost": Estimate(baseline),
        "saving": percentile_interval(baseline - sample.mean(costs), saving, sample.z),
    }
