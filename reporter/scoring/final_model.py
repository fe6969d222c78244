"""The scores of the recommended model, as a fitted pipeline that takes the file's columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from reporter.dataset.dataset import Dataset
from reporter.errors import InputError
from reporter.models.adapters.scikit_learn.adapter import only_column
from reporter.models.adapters.scikit_learn.structure import objects_in
from reporter.models.encoding import as_floats, feature_frame, make_portable
from reporter.models.estimator_inputs import Steps, model_readings, reference_readings, selector, step
from reporter.models.estimator_rule import scorer
from reporter.scoring.cross_validation import fit_on_all_rows
from reporter.scoring.experiment import Experiment
from reporter.scoring.fitting import Fit, Variant
from reporter.scoring.predictions import Predictions, predictions_of
from reporter.scoring.runs import Failure, Run

TRIED_ROWS = 1000
# What hands a model its inputs, and the equal of each that a saved file may hold.
HANDOVERS = {only_column: np.ravel, np.array: np.asarray, as_floats: np.asarray}


@dataclass(frozen=True, eq=False)
class FinalModel:
    dataset: Dataset  # that it was trained on, or else audited on
    columns: Any  # the first step
    parts: list[tuple[Steps, tuple[Any, ...]]]  # each outcome's further steps and classifiers; or one for all
    places: Sequence[int]  # of each event among the classifiers' classes
    untidy: list[str]
    rows: pd.DataFrame  # to try it on
    expected: Predictions  # the audit's own answers for them

    def score_steps(self, outcome: int) -> list[tuple[str, Any]]:
        """What follows `columns`, up to a score for each of the outcome's events."""
        target, joint = self.dataset.target, len(self.parts) < len(self.dataset.target.outcomes)
        steps, members = self.parts[0 if joint else outcome]
        inputs = self.columns.transform(self.rows.iloc[:3])
        for one in steps:
            inputs = one.transform(inputs)
        scores = scorer(members, inputs)
        width = scores.transform(inputs).shape[1] // len(members)
        places = [
            place for place, event in zip(self.places, target.events, strict=True) if event.outcome == outcome
        ]
        # A lone column is the score of the second class.
        lone = joint or width == 1
        chosen = np.eye(width)[:, [outcome if joint else 0] if lone else places]
        after = [step(np.dot, b=np.tile(chosen, (len(members), 1)) / len(members))]
        if lone and places == [0]:
            probability = self.expected.probability
            after += [step(np.interp, xp=[0, 1], fp=[1, 0]) if probability else step(np.negative)]
        named = [(f"prepare{number}", one) for number, one in enumerate(steps, 1)]
        return [*named, ("scores", scores), *zip(("events", "reversed"), after, strict=False)]

    def as_it_decides(self) -> Pipeline:
        ((steps, (model,)),) = self.parts
        named = [(f"prepare{number}", one) for number, one in enumerate(steps, 1)]
        return Pipeline([("columns", self.columns), *named, ("model", model)])


def final_model(
    experiment: Experiment, retrain: tuple[Run, Variant] | None, missing: Sequence[str]
) -> FinalModel:
    """The user's model as it is, or else what cross-validation tested, trained on all its rows."""
    cv, bound = experiment.cv, experiment.bound
    dataset = cv.dataset if retrain and cv else experiment.dataset
    table, target = dataset.table, dataset.target
    tried = np.linspace(0, dataset.size - 1, min(dataset.size, TRIED_ROWS)).astype(np.intp)
    inputs = (bound.inputs(table) if bound else feature_frame(dataset.features)).iloc[dataset.rows]
    readings = (
        model_readings(table, bound.wiring) if bound else reference_readings(table, dataset.features, missing)
    )
    if retrain and cv:
        fits = [_succeeded(one) for one in fit_on_all_rows(cv, retrain[0].learner, inputs, retrain[1], tried)]
        parts = [([_portable(one) for one in fit.steps if one is not None], fit.models) for fit in fits]
        outputs = [output for fit in fits for output in fit.predictions]
    else:
        assert bound is not None
        handover = bound.model.inputs.handover
        parts = [
            ([_portable(FunctionTransformer(handover))] if handover else [], (bound.model.adapter.model,))
        ]
        outputs = bound.predict(inputs.iloc[tried])

    places = [event.code for event in target.events]
    if bound and bound.orders:
        places = [bound.orders[event.outcome][event.code] for event in target.events]
    elif bound and target.quantity is not None:
        places = [int(target.quantity.sign > 0)]
    dtypes = inputs.dtypes if bound and isinstance(inputs.columns[0], str) else None
    columns, rows = selector(readings, np.arange(table.rows)[dataset.rows][tried], dtypes)
    untidy = list(dict.fromkeys(one.source for one in readings.values() if one.untidy))
    return FinalModel(dataset, columns, parts, places, untidy, rows, predictions_of(outputs, target))


def _succeeded(fit: Fit | Failure) -> Fit:
    if isinstance(fit, Failure):
        raise InputError(
            f"The recommended model could not be trained on all rows ({fit.detail or fit.reason}). "
            "Try --strategies none, or leave --save-model out."
        )
    return fit


def _portable(fitted: Any) -> Any:
    for part in list(objects_in(fitted)):
        if isinstance(part, FunctionTransformer):
            part.func = next((ours for theirs, ours in HANDOVERS.items() if part.func is theirs), part.func)
        elif isinstance(part, ColumnTransformer):
            make_portable(part)
    return fitted
