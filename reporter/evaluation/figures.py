"""From an audit's scores to all its figures."""

from dataclasses import replace

import numpy as np

from reporter.data.dataset import Dataset
from reporter.errors import InputError
from reporter.evaluation.accounts import summarise_data, summarise_validation
from reporter.evaluation.advice import advise
from reporter.evaluation.cases import Cases, cost_matrix, make_cases
from reporter.evaluation.comparison import at_like_cut, differences
from reporter.evaluation.criteria import assess_criteria
from reporter.evaluation.events import describe_events, measure_event, worst_event
from reporter.evaluation.metrics import Judged, count, unmeasured
from reporter.evaluation.slices import make_groupings
from reporter.evaluation.strategies import strategy_row
from reporter.evaluation.subject import describe_goal, describe_subject
from reporter.evaluation.tail import evaluate_tail
from reporter.evaluation.tuning import Tuned, tune
from reporter.record.audit import Figures
from reporter.record.measures import Count
from reporter.record.study import Challenger
from reporter.settings import Settings
from reporter.training.scoring import Answers, Scoring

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
    events, several = describe_events(dataset, cases.rows), len(target.events) > 1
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
    strategies, recommendation = advise(scoring, cases, tuning, settings)
    return Figures(
        task=target.task,
        data=summarise_data(scoring, settings, target_guessed),
        subject=describe_subject(scoring, answers, cases, judged, settings),
        goal=describe_goal(cases, judged, settings),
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
        tuned = replace(answers, threshold=strategy_row("none", tuning).threshold, source="tuned")
        return tuned, tuning.tuned, tuning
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


def _matrix(judged: Judged) -> list[list[Count]]:
    predicted, classes = judged.scores.flagged.argmax(axis=0), len(judged.decisions)
    rows = [sample.take(sample.y_true) for sample in judged.cases.samples]
    return [
        [count(cell) for cell in np.bincount(predicted[sample.y_true], own.weight, classes)]
        for sample, own in zip(judged.cases.samples, rows, strict=True)
    ]
