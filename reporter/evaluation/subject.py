"""What was audited, and what it was meant to achieve."""

from reporter.evaluation.cases import Cases, make_cases
from reporter.evaluation.comparison import difference, unpaired_difference
from reporter.evaluation.events import worst_event
from reporter.evaluation.metrics import Judged
from reporter.record.measures import Metric
from reporter.record.study import Benchmark, Goal, Measure, ScoreKind, Subject
from reporter.settings import Settings
from reporter.training.scoring import SUBMITTED, Answers, Scoring


def describe_subject(
    scoring: Scoring, answers: Answers, cases: Cases, judged: Judged | None, settings: Settings
) -> Subject:
    own = scoring.own if scoring.kind == "refitted" else None
    return Subject(
        kind=scoring.kind,
        name=answers.name,
        scored=judged is not None,
        scores=_kind_of_scores(judged),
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


def _kind_of_scores(judged: Judged | None) -> ScoreKind:
    if judged is None or (scored := judged.scored[worst_event(judged)]) is None:
        return "none"
    if scored.ranking.coarse:
        return "two-values"
    return "probabilities" if judged.scores.probability else "ranks"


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


def describe_goal(cases: Cases, judged: Judged | None, settings: Settings) -> Goal:
    measure: Measure = "precision_at_k" if settings.top_k else "average_precision"
    if cases.goal.aim == "cost":
        measure = "cost"
    elif judged and judged.scores.score is None:
        measure = "f1"
    declared = {"cost_fn", "cost_fp", "cost_matrix", "top_k", "per", "min_recall", "min_precision"}
    costs = None if cases.cost_matrix is None else cases.cost_matrix.tolist()
    return Goal(measure=measure, aim=cases.goal.aim, costs=costs, **settings.model_dump(include=declared))
