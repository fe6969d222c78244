"""One fit: rebalance a fold's training rows, train a copy of the model, score the test rows."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from reporter.models.fitted import from_values
from reporter.models.learner import Learner, ModelOutput
from reporter.models.outputs import answer_table, predict, predict_labels
from reporter.scoring.runs import CannotRun, Failure
from reporter.scoring.strategies import Strategy, TrainingSet
from reporter.stats.arrays import Floats, Ints


@dataclass(frozen=True)
class Variant:
    strategy: Strategy
    ratio: float | None = None


@dataclass(frozen=True, eq=False)
class Prepared:
    """A fold after the steps that all strategies share."""

    learner: Learner
    labels: Any
    rows: TrainingSet  # what samplers work on
    encoder: Any
    finisher: Any
    train: Any  # the same rows, ready for the classifier
    test: Any


class Fit(NamedTuple):
    predictions: list[ModelOutput]  # for each outcome that it was trained on
    rows: Ints  # of each class, as trained on
    converged: bool
    thinned: bool
    steps: tuple[Any, ...] = ()  # the fitted encoder and finisher; None for one that the learner lacks
    models: tuple[Any, ...] = ()  # the fitted classifiers, whose scores are averaged
    predict: Callable[[pd.DataFrame], list[ModelOutput]] | None = None  # from inputs as the fold had them


_threads = cache(ThreadpoolController)


@contextmanager
def quiet_single_thread() -> Iterator[list[warnings.WarningMessage]]:
    """One thread for each fit: cores are not oversubscribed, and sums do not depend on --jobs."""
    with _threads().limit(limits=1), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught


def prepare(
    learner: Learner, train: pd.DataFrame, test: pd.DataFrame, y: Ints, labels: Any, weight: Floats | None
) -> Prepared | Failure:
    try:
        with quiet_single_thread():
            encoder, train, test = _fit_step(learner.encoder, train, test, labels[y])
            finisher, finished, test = _fit_step(learner.finisher, train, test, labels[y])
            thinned = learner.thin(finished, y, weight) if learner.thin else None
    except Exception as error:  # a user's transformer may raise anything
        return _failure(error)
    by_row = np.ascontiguousarray(test) if isinstance(test, np.ndarray) else test  # as trees predict
    rows = TrainingSet(train, y, weight, thinned=thinned)
    return Prepared(learner, labels, rows, encoder, finisher, finished, by_row)


def _fit_step(step: Any, train: Any, test: Any, y: Any) -> tuple[Any, Any, Any]:
    if step is None:
        return None, train, test
    step = clone(step)
    return step, step.fit_transform(train, y), step.transform(test)


def fit(fold: Prepared | Failure, variant: Variant, seed: tuple[int, ...]) -> Fit | Failure:
    if isinstance(fold, Failure):
        return fold
    sizes: Ints = np.bincount(fold.rows.y, minlength=len(fold.labels))
    if variant.strategy.sizes is not None and variant.ratio is not None:
        sizes = variant.strategy.sizes(sizes, variant.ratio)
    try:
        with quiet_single_thread() as caught:
            sets = variant.strategy.resample(fold.rows, sizes, np.random.default_rng(seed))
            models, present = zip(*(_train(fold, rows) for rows in sets), strict=True)
            answer = partial(_answer, fold.learner, fold.labels, models, present)
            predictions = answer(fold.test)
    except CannotRun as error:
        return Failure(str(error))
    except Exception as error:
        return _failure(error)
    trained_on = np.bincount(sets[0].y, minlength=len(sizes)) if sets[0].counts is None else sets[0].counts
    steps = (fold.encoder, fold.finisher)
    return Fit(
        predictions,
        trained_on,
        _converged(caught),
        fold.rows.thinned is not None,
        steps,
        models,
        partial(_through, steps, answer),
    )


def fit_whole(
    learner: Learner, train: pd.DataFrame, test: pd.DataFrame, y: Any, weight: Floats | None, sizes: Ints
) -> Fit | Failure:
    """Train a regressor on the target's values, or a joint model on all its labels."""
    try:
        with quiet_single_thread() as caught:
            encoder, train, test = _fit_step(learner.encoder, train, test, y)
            model = _trained(learner, train, y, weight)
            answer = partial(_answer_whole, learner, model)
            predictions = answer(test)
    except Exception as error:
        return _failure(error)
    return Fit(
        predictions,
        sizes,
        _converged(caught),
        False,
        (encoder,),
        (model,),
        partial(_through, (encoder,), answer),
    )


def _answer_whole(learner: Learner, model: Any, inputs: Any) -> list[ModelOutput]:
    answers = answer_table(model, inputs)
    if learner.whole == "regressor":
        return from_values(answers)
    return predict_labels(model, inputs, answers, learner.labels)


def _through(
    steps: Sequence[Any], answer: Callable[[Any], list[ModelOutput]], inputs: Any
) -> list[ModelOutput]:
    with quiet_single_thread():
        for step in steps:
            inputs = inputs if step is None else step.transform(inputs)
        return answer(inputs)


def _failure(error: Exception) -> Failure:
    """Only the error's type is kept: a library's message may quote the data, and reports travel."""
    cause: BaseException | None = error
    while isinstance(cause, Exception):
        cause = cause.__context__
    if cause is not None:  # Ctrl-C inside a library can surface as an error of its clean-up
        raise cause
    return Failure("error", type(error).__name__)


def _converged(caught: list[warnings.WarningMessage]) -> bool:
    return not any(issubclass(warning.category, ConvergenceWarning) for warning in caught)


def _trained(learner: Learner, inputs: Any, y: Any, weight: Floats | None) -> Any:
    weights = {learner.weight_keyword: weight} if learner.weight_keyword and weight is not None else {}
    return clone(learner.classifier).fit(inputs, y, **weights)


def _train(fold: Prepared, rows: TrainingSet) -> tuple[Any, Ints]:
    """The classifier, and the classes that it has seen: one of a row or two may be absent from a fold."""
    learner, y, weight, index = fold.learner, rows.y, rows.weight, rows.index
    times = rows.thinned
    if index is not None and learner.copies_as_weights and len(index) > len(fold.rows.y):
        y, weight, index = fold.rows.y, np.bincount(index, weight, len(fold.rows.y)).astype(float), None
        times = np.ones(len(y)) if fold.rows.thinned is None else fold.rows.thinned
    if times is not None:
        weight = times * (1 if weight is None else weight)
        index = np.flatnonzero(weight)
        y, weight = y[index], weight[index]
    if rows.inputs is fold.rows.inputs:
        inputs = _select(fold.train, index)
    else:
        inputs = _select(rows.inputs, index)
        inputs = inputs if fold.finisher is None else fold.finisher.transform(inputs)

    present = np.flatnonzero(np.bincount(y))
    return _trained(learner, inputs, fold.labels[y], weight) if len(present) > 1 else None, present


def _answer(
    learner: Learner, labels: Any, models: Sequence[Any], present: Sequence[Ints], inputs: Any
) -> list[ModelOutput]:
    pairs = zip(models, present, strict=True)
    return [_averaged([_answer_of_one(learner, labels, *pair, inputs) for pair in pairs])]


def _answer_of_one(learner: Learner, labels: Any, model: Any, present: Any, inputs: Any) -> ModelOutput:
    scores = np.zeros((inputs.shape[0], len(labels)))
    if model is None:
        scores[:, present] = 1.0
        return ModelOutput(scores, scores.argmax(axis=1), probability=True)
    if learner.cut_at_half:
        scores[:, present] = model.predict_proba(inputs)
        return ModelOutput(scores, _largest(scores), probability=True)
    answer = predict(model, inputs, labels[present])
    if answer.scores is None:
        return ModelOutput(None, present[answer.decisions], probability=False)
    scores[:] = 0.0 if answer.probability else answer.scores.min()
    scores[:, present] = answer.scores
    return ModelOutput(scores, present[answer.decisions], answer.probability)


def _select(inputs: Any, index: Ints | None) -> Any:
    if index is None:
        return inputs
    if isinstance(inputs, pd.DataFrame):
        return inputs.iloc[index]
    return inputs.tocsr()[index] if sparse.issparse(inputs) else inputs[index]


def _largest(scores: Floats) -> Any:
    """The likeliest class; of two, the event from 0.5 up."""
    return (scores[:, 1] >= 0.5).astype(np.intp) if scores.shape[1] == 2 else scores.argmax(axis=1)


def _averaged(predictions: Sequence[ModelOutput]) -> ModelOutput:
    if len(predictions) == 1:
        return predictions[0]
    first = predictions[0]
    if first.scores is None:
        votes = np.eye(max(p.decisions.max() for p in predictions) + 1)[[p.decisions for p in predictions]]
        return ModelOutput(None, votes.sum(axis=0).argmax(axis=1), probability=False)
    scores = np.mean([p.scores for p in predictions if p.scores is not None], axis=0)
    return ModelOutput(
        scores, _largest(scores) if first.probability else scores.argmax(axis=1), first.probability
    )
