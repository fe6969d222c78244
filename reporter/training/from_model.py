"""Scores from the user's fitted model, and from refitted copies of it."""

from dataclasses import replace

import pandas as pd

from reporter.data.dataset import Dataset
from reporter.data.events import Target
from reporter.errors import InputError
from reporter.models.binding import BoundModel, bind
from reporter.models.loading import FittedModel
from reporter.record.study import Independence, Remark, ThresholdSource
from reporter.settings import Settings
from reporter.training.cross_validation import cross_validate, run_strategies
from reporter.training.fitting import Variant
from reporter.training.folds import make_folds
from reporter.training.from_columns import implied_cut
from reporter.training.scores import Scores, scores_of
from reporter.training.scoring import SUBMITTED, Answers, Scoring
from reporter.training.strategies import NONE, find_strategies
from reporter.training.study import Failure, Run, Study
from reporter.training.workers import Workers


def bind_to(dataset: Dataset, model: FittedModel) -> BoundModel:
    candidates = tuple(column.name for column in dataset.roles.free)
    return bind(model, dataset.table, dataset.target.outcomes[0].classes, candidates)


def inputs_of(bound: BoundModel, dataset: Dataset) -> pd.DataFrame:
    return bound.inputs(dataset.table).iloc[dataset.rows]


def own_answers(bound: BoundModel, dataset: Dataset, declared: float | None) -> Answers:
    """The model as it is, at its own decision rule unless a threshold is declared."""
    scores = scores_of([bound.predict(inputs_of(bound, dataset))], dataset.target)
    if declared is not None and scores.score is None:
        raise InputError(
            "The model gives decisions but no scores, so --threshold cannot apply. Leave it out."
        )
    if declared is not None and scores.probability and not 0 <= declared <= 1:
        raise InputError(
            f"--threshold is {declared:g}, but the model gives probabilities. Give a value from 0 to 1."
        )
    noted: dict[Remark, bool] = {
        "by-position": bound.by_position,
        "assumed-classes": bound.assumed_classes,
        "rebalances": bound.refit is not None and bound.refit.rebalances,
        "not-refittable": bound.refit is None,
    }
    remarks = tuple(remark for remark, holds in noted.items() if holds)
    threshold, source = _rule(bound, dataset.target, scores, declared)
    places = tuple(int(bound.order[event.code]) for event in dataset.target.events)
    return Answers(
        bound.model.description, scores.cut_at(declared), threshold, source, remarks, model_classes=places
    )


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
        own=None if independence == "training-file" else own,
    )
    if new_rows:
        return replace(scoring, headline=replace(own, remarks=remarks))
    scores = copies[0].repeats[0].cut_at(settings.threshold) if isinstance(copies, list) else None
    headline = replace(own, scores=scores, remarks=remarks, refitted=True)
    return replace(scoring, kind="refitted", headline=headline, folds=next(iter(study.folds), None))


def challenge_with_model(name: str, bound: BoundModel, scoring: Scoring) -> Answers:
    """A rival model on the same rows; beside refitted copies, it is refitted on the same folds if it can be."""
    answers = replace(own_answers(bound, scoring.dataset, None), name=name)
    if scoring.kind != "refitted" or scoring.study is None or bound.refit is None:
        return answers
    first_repeat = replace(scoring.study, folds=scoring.study.folds[:1])
    learner = bound.refit.submitted or bound.refit.plain
    (run,) = cross_validate(first_repeat, [learner], inputs_of(bound, scoring.dataset), [Variant(NONE)])
    return replace(answers, scores=run.repeats[0], refitted=True) if isinstance(run, Run) else answers
