"""Out-of-fold scores for models under strategies, from fits spread over the workers."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reporter.dataset.target import Target
from reporter.models.encoding import take_rows
from reporter.models.learner import Learner
from reporter.scoring.fitting import Fit, Prepared, Variant, fit, fit_whole, prepare
from reporter.scoring.predictions import Predictions, predictions_of
from reporter.scoring.runs import CrossValidation, Failure, FoldModel, Run
from reporter.scoring.strategies import NONE
from reporter.scoring.workers import Workers
from reporter.stats.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class FitData:
    """What all the fits of one cross-validation share."""

    inputs: pd.DataFrame
    target: Target
    weight: Floats | None
    splits: list[tuple[Ints, Ints]]  # training rows, test rows
    seed: int
    prepared: dict[tuple[int, int, int], Prepared | Failure] = field(default_factory=dict)


def cross_validate(
    cv: CrossValidation,
    learners: Sequence[Learner],
    inputs: pd.DataFrame,
    variants: Sequence[Variant],
    workers: Workers,
) -> list[Run | Failure]:
    """A run for each learner and variant, in that order. One that is trained whole comes alone."""
    dataset, target = cv.dataset, cv.dataset.target
    outcomes = target.outcomes[:1] if learners[0].whole else target.outcomes
    splits: list[tuple[int, int, Ints, Ints]] = [  # narrow, since each fold lists nearly every row
        (repeat, fold, train.astype(np.int32), test.astype(np.int32))
        for repeat, folds in enumerate(cv.folds)
        for fold, train, test in folds.splits(dataset.cluster)
    ]
    fit_data = _fit_data(cv, inputs, [(train, test) for _, _, train, test in splits])
    finishers = [id(learner.finisher or learner) for learner in learners]  # those with one share its work
    tasks = [
        partial(
            _score_one,
            (split, outcome, finishers.index(id(learner.finisher or learner))),
            learner,
            variant,
            variant.strategy is NONE and not splits[split][0],
        )
        for split in range(len(splits))
        for outcome in range(len(outcomes))
        for learner in learners
        for variant in variants
    ]
    fits, width = workers.run(fit_data, tasks), len(learners) * len(variants)
    pairs = itertools.product(learners, variants)
    return [_assemble(cv, splits, fits[run::width], *pair) for run, pair in enumerate(pairs)]


def fit_on_all_rows(
    cv: CrossValidation, learner: Learner, inputs: pd.DataFrame, variant: Variant, scored: Ints
) -> list[Fit | Failure]:
    """For each outcome, what a fold trains, but with no row held out. Its answers are for `scored`."""
    fit_data = _fit_data(cv, inputs, [(np.arange(len(inputs)), scored)])
    outcomes = 1 if learner.whole else len(cv.dataset.target.outcomes)
    return [_fit_one((0, outcome, 0), learner, variant, fit_data) for outcome in range(outcomes)]


def _fit_data(cv: CrossValidation, inputs: pd.DataFrame, splits: list[tuple[Ints, Ints]]) -> FitData:
    # Weights of mean 1 leave a model's penalty as strong as its author set it.
    weight = None if cv.dataset.weight is None else cv.dataset.weight / cv.dataset.weight.mean()
    target = cv.dataset.target.take(slice(None))  # without what it has cached
    return FitData(inputs, target, weight, splits, cv.seed)


def _score_one(
    key: tuple[int, int, int], learner: Learner, variant: Variant, keep: bool, fit_data: FitData
) -> Fit | Failure:
    """Only the plain models of the first repeat are asked again, so only they are worth sending back."""
    found = _fit_one(key, learner, variant, fit_data)
    if isinstance(found, Failure):
        return found
    return found._replace(steps=(), models=(), predict=found.predict if keep else None)


def _fit_one(
    key: tuple[int, int, int], learner: Learner, variant: Variant, fit_data: FitData
) -> Fit | Failure:
    split, index, _ = key
    train, test = fit_data.splits[split]
    outcome, weight = (
        fit_data.target.outcomes[index],
        None if fit_data.weight is None else fit_data.weight[train],
    )
    y, classes = outcome.codes[train].astype(np.intp), len(outcome.classes)
    if learner.whole:
        taught, sizes = _whole_target(learner, fit_data.target, train), np.bincount(y, minlength=classes)
        return fit_whole(
            learner, fit_data.inputs.iloc[train], fit_data.inputs.iloc[test], taught, weight, sizes
        )
    # Tasks come fold by fold, so keeping the last one prepared serves all its strategies.
    if (fold := fit_data.prepared.get(key)) is None:
        fit_data.prepared.clear()
        labels = learner.labels[index] if learner.labels else np.arange(classes)
        fold = prepare(
            learner, take_rows(fit_data.inputs, train), take_rows(fit_data.inputs, test), y, labels, weight
        )
        fit_data.prepared[key] = fold
    return fit(
        fold if isinstance(fold, Failure) else replace(fold, learner=learner),
        variant,
        (fit_data.seed, 3, split),
    )


def _whole_target(learner: Learner, target: Target, rows: Ints) -> Any:
    if target.quantity is not None:
        return target.quantity.values[rows]
    pairs = zip(learner.labels, target.outcomes, strict=True)
    return np.column_stack([labels[outcome.codes[rows]] for labels, outcome in pairs])


def _assemble(
    cv: CrossValidation,
    splits: list[tuple[int, int, Ints, Ints]],
    results: list[Fit | Failure],
    learner: Learner,
    variant: Variant,
) -> Run | Failure:
    """Put the fits' answers back in row order; `results` go by split, then by outcome."""
    for result in results:
        if isinstance(result, Failure):
            return result
    fits = [result for result in results if isinstance(result, Fit)]
    target = cv.dataset.target
    each = len(fits) // len(splits)
    by_split = [fits[start : start + each] for start in range(0, len(fits), each)]
    parts = [predictions_of([own for one in group for own in one.predictions], target) for group in by_split]
    scored, probability = all(p.score is not None for p in parts), all(p.probability for p in parts)
    shape = target.truth.shape
    repeats = [
        Predictions(np.zeros(shape) if scored else None, np.zeros(shape, bool), probability) for _ in cv.folds
    ]
    training_rows = np.zeros((cv.folds[0].count, len(target.outcomes[0].classes)), dtype=int)
    for (repeat, fold, _, test), group, part in zip(splits, by_split, parts, strict=True):
        whole = repeats[repeat]
        whole.flagged[:, test] = part.flagged
        if whole.score is not None and part.score is not None:
            whole.score[:, test] = part.score
        if repeat == 0:
            training_rows[fold] = group[0].rows
    models = [
        FoldModel(train, test, tuple(one.predict for one in group if one.predict))
        for (_, _, train, test), group in zip(splits, by_split, strict=True)
        if group[0].predict
    ]
    unconverged, thinned = sum(not one.converged for one in fits), any(one.thinned for one in fits)
    return Run(learner, variant.ratio, repeats, training_rows, unconverged, thinned, models)
