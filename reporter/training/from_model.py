"""Scores from the user's fitted model, and from refitted copies of it."""

from dataclasses import replace

import pandas as pd

from reporter.data.dataset import Dataset
from reporter.data.events import Target
from reporter.errors import InputError
from reporter.models.binding import BoundModel, bind
from reporter.models.fitted import WAY_ROUND, FittedModel
from reporter.record.study import Independence, Remark, ThresholdSource
from reporter.settings import Settings
from reporter.training.cross_validation import cross_validate, run_strategies
from reporter.training.fitting import Variant
from reporter.training.folds import make_folds
from reporter.training.from_columns import implied_cut, regressor_answers
from reporter.training.scores import Scores, scores_of
from reporter.training.scoring import SUBMITTED, Answers, Scoring
from reporter.training.strategies import NONE, find_strategies
from reporter.training.study import Failure, Study
from reporter.training.workers import Workers


def bind_to(dataset: Dataset, model: FittedModel) -> BoundModel:
    if not model.classes and dataset.target.quantity is None:
        raise InputError(
            f"The model ({model.description}) is a regressor, but the target is read as classes. "
            "Give one numeric --target and say which values are the event, such as --event '>= 100'. "
            f"If its predictions are scores for a class, {WAY_ROUND}."
        )
    candidates = tuple(column.name for column in dataset.roles.free)
    outcomes = {outcome.column: outcome.classes for outcome in dataset.target.outcomes}
    return bind(model, dataset.table, outcomes, candidates)


def inputs_of(bound: BoundModel, dataset: Dataset) -> pd.DataFrame:
    return bound.inputs(dataset.table).iloc[dataset.rows]


def own_answers(bound: BoundModel, dataset: Dataset, declared: float | None) -> Answers:
    """The model as it is, at its own decision rule unless a threshold is declared."""
    scores = scores_of(bound.predict(inputs_of(bound, dataset)), dataset.target)
    return _answers(bound, dataset.target, scores, declared)


def _answers(bound: BoundModel, target: Target, scores: Scores, declared: float | None) -> Answers:
    """From the scores of the model, or of its copies."""
    name, remarks = bound.model.description, _remarks(bound)
    if not bound.model.classes:
        assert target.quantity is not None
        assert scores.score is not None
        answers = regressor_answers(name, target.quantity, target.quantity.sign * scores.score[0], declared)
        return replace(answers, remarks=remarks + answers.remarks)
    if declared is not None and scores.score is None:
        raise InputError(
            "The model gives decisions but no scores, so --threshold cannot apply. Leave it out."
        )
    if declared is not None and scores.probability and not 0 <= declared <= 1:
        raise InputError(
            f"--threshold is {declared:g}, but the model gives probabilities. Give a value from 0 to 1."
        )
    threshold, source = _rule(bound, target, scores, declared)
    places = tuple(int(bound.orders[event.outcome][event.code]) for event in target.events)
    return Answers(name, scores.cut_at(declared), threshold, source, remarks, model_classes=places)


def _remarks(bound: BoundModel) -> tuple[Remark, ...]:
    noted: dict[Remark, bool] = {
        "by-position": bound.by_position,
        "assumed-classes": bound.assumed_classes,
        "rebalances": bound.refit is not None and bound.refit.rebalances,
        "not-refittable": bound.refit is None,
        "joint-model": bound.refit is not None and bound.refit.plain.whole == "joint-model",
    }
    return tuple(remark for remark, holds in noted.items() if holds)


def _rule(
    bound: BoundModel, target: Target, scores: Scores, declared: float | None
) -> tuple[float | None, ThresholdSource]:
    if declared is not None:
        return declared, "declared"
    if len(target.outcomes[0].classes) > 2:
        return None, "largest-score"
    return implied_cut(scores) if bound.threshold is None else bound.threshold, "model"


def score_with_model(
    bound: BoundModel,
    dataset: Dataset,
    trained: Dataset | None,
    independence: Independence,
    settings: Settings,
    workers: Workers,
) -> Scoring:
    """The model's own figures lead only if its rows are known to be new, or it cannot be refitted."""
    own = own_answers(bound, dataset, settings.threshold)
    folds = next(iter(make_folds(dataset, settings, training=False)), None)
    as_it_is = Scoring(dataset, "model", own, independence, folds, saved_with=bound.model.saved_with)
    if bound.refit is None:
        return as_it_is

    new_rows = independence in ("held-out", "training-file")
    ground = trained if new_rows and trained is not None else dataset
    study = Study(ground, make_folds(ground, settings, training=True), settings, workers)
    recipe = NONE.name if bound.refit.submitted is None else SUBMITTED
    if study.folds:
        inputs = inputs_of(bound, ground)
        strategies = find_strategies(settings.strategies)
        study.runs.update(run_strategies(study, bound.refit.plain, inputs, strategies))
        if bound.refit.submitted is not None:
            (run,) = cross_validate(study, [bound.refit.submitted], inputs, [Variant(NONE)])
            study.runs[SUBMITTED] = run if isinstance(run, Failure) else [run]
    copies = study.runs.get(recipe)
    remarks = own.remarks
    if isinstance(copies, Failure):
        remarks += ("refit-failed",)
    if ground.weight is not None and bound.refit.plain.weight_keyword is None:
        remarks += ("weights-unused",)

    scoring = replace(
        as_it_is,
        study=study if study.folds else None,
        own=own,
    )
    if new_rows:
        return replace(scoring, headline=replace(own, remarks=remarks))
    headline = replace(own, scores=None, predicted=None, remarks=remarks, refitted=True)
    if isinstance(copies, list):
        theirs = _answers(bound, dataset.target, copies[0].repeats[0], settings.threshold)
        headline = replace(headline, scores=theirs.scores, predicted=theirs.predicted)
    return replace(scoring, kind="refitted", headline=headline, folds=next(iter(study.folds), None))


def challenge_with_model(name: str, bound: BoundModel, scoring: Scoring) -> Answers:
    """A rival on the same rows. Beside cross-validated figures it is refitted too, if it can be."""
    answers = replace(own_answers(bound, scoring.dataset, None), name=name)
    if scoring.kind not in ("reference", "refitted") or scoring.study is None or bound.refit is None:
        return answers
    first_repeat = replace(scoring.study, folds=scoring.study.folds[:1])
    learner = bound.refit.submitted or bound.refit.plain
    (run,) = cross_validate(first_repeat, [learner], inputs_of(bound, scoring.dataset), [Variant(NONE)])
    if isinstance(run, Failure):
        return answers
    theirs = _answers(bound, scoring.dataset.target, run.repeats[0], None)
    return replace(answers, scores=theirs.scores, predicted=theirs.predicted, refitted=True)
