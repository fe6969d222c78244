"""From an audit's scores to all its figures."""

from dataclasses import replace

import numpy as np

from reporter.data.dataset import Dataset
from reporter.errors import InputError
from reporter.evaluation.accounts import summarise_data, summarise_validation
from reporter.evaluation.cases import Cases, cost_matrix, make_cases
from reporter.evaluation.comparison import at_like_cut, difference, differences, unpaired_difference
from reporter.evaluation.criteria import assess_criteria
from reporter.evaluation.events import describe_events, measure_event, worst_event
from reporter.evaluation.metrics import Judged, count, unmeasured
from reporter.evaluation.slices import make_groupings
from reporter.evaluation.strategies import compare_strategies, recommend, strategy_row
from reporter.evaluation.tail import evaluate_tail
from reporter.evaluation.tuning import Tuned, published, tune
from reporter.record.audit import Figures
from reporter.record.measures import Count, Metric
from reporter.record.study import Benchmark, Challenger, Goal, Measure, Recommendation, Strategy, Subject
from reporter.settings import Settings
from reporter.training.scoring import SUBMITTED, Answers, Scoring
from reporter.training.strategies import find_strategies

OVERALL = ("accuracy", "baseline_accuracy", "macro_recall", "macro_precision", "macro_f1")


def check_dataset(dataset: Dataset, settings: Settings) -> None:
    """Refuse now what would otherwise fail after the fits."""
    make_groupings(dataset)
    cost_matrix(dataset, settings)
    rows = dataset.size if dataset.weight is None else dataset.weight.sum()
    if settings.top_k and not settings.per and settings.top_k > rows:
        raise InputError(
            f"--top-k is {settings.top_k:,}, but there are only {rows:,.0f} rows. Give a smaller capacity."
        )


def evaluate(scoring: Scoring, settings: Settings, target_guessed: bool) -> Figures:
    dataset, target = scoring.dataset, scoring.dataset.target
    cases = make_cases(dataset, scoring.folds, settings)
    answers, judged, tuning = _in_use(cases, scoring.headline)
    events, several = describe_events(dataset), len(target.events) > 1
    overall = unmeasured(OVERALL if several else (), "no model could be tested")
    tail, challengers = None, []
    if judged is not None:
        groupings = make_groupings(dataset)
        events = [
            measure_event(event, index, dataset, judged, answers.threshold, tuning, groupings)
            for index, event in enumerate(events)
        ]
        overall = judged.metrics if several else {}
        challengers = [_challenger(cases, rival, judged, answers.threshold) for rival in scoring.challengers]
    if target.quantity is not None and answers.predicted is not None:
        values, predicted = target.quantity.values[cases.rows], answers.predicted[cases.rows]
        tail = evaluate_tail(cases.samples[0], target.quantity, values, predicted)
    strategies, recommendation = _strategies(scoring, cases, tuning, settings)
    return Figures(
        task=target.task,
        data=summarise_data(scoring, settings, target_guessed),
        subject=_subject(scoring, answers, cases, judged, settings),
        goal=_goal(cases, judged, settings),
        validation=summarise_validation(scoring),
        metrics=overall,
        matrix=_matrix(judged) if judged and cases.exclusive else None,
        events=events,
        focus=worst_event(judged) if judged else int(np.argmin([event.rows for event in events])),
        tail=tail,
        strategies=strategies,
        recommendation=recommendation,
        challengers=challengers,
        criteria=assess_criteria(settings, overall | (tail.metrics if tail else {}), events),
    )


def _in_use(cases: Cases, answers: Answers) -> tuple[Answers, Judged | None, Tuned | None]:
    """A model's answers on the cases and their tuning. Scores that came with no rule get the tuned one."""
    if answers.scores is None:
        return answers, None, None
    judged = Judged(cases, answers.scores.take(cases.rows))
    tuning = tune(cases, [judged]) if cases.folds else None
    if answers.source == "event-rate" and tuning:
        choice, scored = tuning.rules[0].choices[0], judged.scored[0]
        single = (
            published(choice.threshold, scored.ranking)[0]
            if choice and scored and len(cases.samples) == 1
            else None
        )
        return replace(answers, threshold=single, source="tuned"), tuning.tuned, tuning
    return answers, judged, tuning


def _challenger(cases: Cases, rival: Answers, headline: Judged, threshold: float | None) -> Challenger:
    if rival.score_columns and rival.predicted is None:
        rival = at_like_cut(rival, headline, threshold)
    rival, judged, _ = _in_use(cases, rival)
    assert judged is not None
    found = dict(judged.result(rival.threshold))
    return Challenger(
        **found, name=rival.name, refitted=rival.refitted, differences=differences(judged, headline)
    )


def _strategies(
    scoring: Scoring, cases: Cases, tuning: Tuned | None, settings: Settings
) -> tuple[list[Strategy], Recommendation | None]:
    """A strategy that wins; else no rebalancing, which for most models means only a new threshold."""
    study, target = scoring.study, scoring.dataset.target
    labels = [target.label(event) for event in target.events]
    rows: list[Strategy] = []
    tunings: dict[str, Tuned] = {}
    if study is not None:
        rows, tunings = compare_strategies(
            study, make_cases(study.dataset, study.folds[0], settings, cases.goal.capacity)
        )
    else:
        trainable = scoring.kind != "scores" and "not-refittable" not in scoring.headline.remarks
        reason = "too-few-events" if trainable else "cannot-refit"
        reason = reason if scoring.headline.predicted is None else "regressor"
        rows = [
            Strategy(name=one.name, outcome="skipped", reason=reason)
            for one in find_strategies(settings.strategies)
        ]
        rows[0] = strategy_row("none", tuning) if tuning else rows[0]

    winners = [row for row in rows if row.wins]
    best = max(winners, key=lambda row: (row.gain and row.gain.value) or 0, default=rows[0])
    rebalances = "rebalances" in scoring.headline.remarks
    as_it_is = best.name == SUBMITTED or (best.name == "none" and not rebalances) or best.name not in tunings
    if not as_it_is:
        return rows, recommend(best, tunings[best.name], labels, refitted=True)
    name = SUBMITTED if rebalances or best.name == SUBMITTED else "none"
    return rows, recommend(strategy_row(name, tuning), tuning, labels, refitted=False) if tuning else None


def _subject(
    scoring: Scoring, answers: Answers, cases: Cases, judged: Judged | None, settings: Settings
) -> Subject:
    scored = judged.scored[worst_event(judged)] if judged else None
    own = scoring.own if scoring.kind == "refitted" else None
    return Subject(
        kind=scoring.kind,
        name=answers.name,
        scored=judged is not None,
        scores="none"
        if judged is None or scored is None
        else "two-values"
        if scored.ranking.coarse
        else "probabilities"
        if judged.scores.probability
        else "ranks",
        threshold_source=answers.source,
        independence=scoring.independence,
        remarks=list(answers.remarks),
        score_columns=list(answers.score_columns),
        model_classes=list(answers.model_classes),
        saved_with=scoring.saved_with,
        benchmarks=[
            Benchmark(
                name=name, chosen=name == answers.name, metrics=Judged(cases, scores.take(cases.rows)).metrics
            )
            for name, scores in scoring.benchmarks.items()
        ],
        own=Judged(cases, own.scores.take(cases.rows)).result(own.threshold) if own and own.scores else None,
        refit_gap=_refit_gap(scoring, cases, settings),
    )


def _refit_gap(scoring: Scoring, own_cases: Cases, settings: Settings) -> Metric | None:
    """How far the model beats copies of itself that have not seen their rows."""
    study, own = scoring.study, scoring.own.scores if scoring.own else None
    runs = study.runs.get(SUBMITTED, study.runs["none"]) if study else None
    if study is None or own is None or not isinstance(runs, list):
        return None
    cases = make_cases(study.dataset, study.folds[0], settings)
    copies = Judged(cases, runs[0].repeats[0].take(cases.rows))
    by_decisions = "balanced_accuracy" if len(cases.samples) == 1 else "macro_recall"
    name = by_decisions if own.score is None else "roc_auc"
    if study.dataset.table is scoring.dataset.table:
        return difference(Judged(cases, own.take(cases.rows)), copies, name)
    return unpaired_difference(
        Judged(own_cases, own.take(own_cases.rows)).metrics[name], copies.metrics[name]
    )


def _goal(cases: Cases, judged: Judged | None, settings: Settings) -> Goal:
    by_ranking: Measure = (
        "f1"
        if judged and judged.scores.score is None
        else "precision_at_k"
        if settings.top_k
        else "average_precision"
    )
    declared = {"cost_fn", "cost_fp", "cost_matrix", "top_k", "per", "min_recall", "min_precision"}
    measure: Measure = "cost" if cases.goal.aim == "cost" else by_ranking
    costs = None if cases.cost_matrix is None else cases.cost_matrix.tolist()
    return Goal(measure=measure, aim=cases.goal.aim, costs=costs, **settings.model_dump(include=declared))


def _matrix(judged: Judged) -> list[list[Count]]:
    predicted, classes = judged.scores.flagged.argmax(axis=0), len(judged.decisions)
    rows = [sample.take(sample.y_true) for sample in judged.cases.samples]
    return [
        [count(cell) for cell in np.bincount(predicted[sample.y_true], own.weight, classes)]
        for sample, own in zip(judged.cases.samples, rows, strict=True)
    ]
