"""Asking the model behind the headline about altered copies of rows that it has not seen."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reporter.dataset.dataset import Dataset
from reporter.dataset.target import Target
from reporter.models.binding import BoundModel
from reporter.models.encoding import blanks_of, feature_frame, features_of
from reporter.models.fitted import hushed
from reporter.models.learner import ModelOutput
from reporter.scoring.experiment import SUBMITTED, Experiment
from reporter.scoring.fitting import quiet_single_thread
from reporter.scoring.from_model import inputs_of
from reporter.scoring.predictions import Predictions, predictions_of
from reporter.scoring.processes import count_jobs
from reporter.scoring.runs import FoldModel
from reporter.stats.arrays import Bools, Ints

# Each call has a fixed cost, so probes are stacked, up to what one call may hold in memory.
ROWS_IN_CALL = 50_000
CELLS_IN_CALL = 10_000_000

Predict = Callable[[pd.DataFrame], list[ModelOutput]]


class Refused(Exception):
    """The model fails on altered rows. Its own message may quote the data, and goes no further."""


class Probe(NamedTuple):
    """Rows of the dataset, with these of the file's columns taken from other rows, the donors."""

    rows: Ints
    columns: Sequence[str]
    donors: Ints


@dataclass(frozen=True, eq=False)
class HeldOut:
    target: Target
    values: dict[Any, pd.Series]  # the model's inputs; some run on past the dataset's rows
    made_from: dict[str, list[Any]]  # for each of the file's columns, the inputs that come from it
    blanks: dict[Any, Any]  # what an input holds for a missing value, if that is not NaN
    models: list[Predict]
    model_of: Ints  # for each row, the model that has not seen it
    threads: int = 1  # that may ask the models at once

    def predict(self, probes: Sequence[Probe]) -> Predictions:
        """The answers for all their rows, one probe after another."""
        rows = np.concatenate([probe.rows for probe in probes])
        donors = np.concatenate([probe.donors for probe in probes])
        ends = np.cumsum([0, *(len(probe.rows) for probe in probes)])
        size = max(min(ROWS_IN_CALL, CELLS_IN_CALL // len(self.values)), 1)

        def ask(model: Predict, part: Ints) -> Predictions:
            taken: dict[Any, Ints] = defaultdict(rows[part].copy)
            for probe, (first, last) in zip(probes, pairwise(np.searchsorted(part, ends)), strict=True):
                for name in self._inputs(probe.columns) if first < last else ():
                    taken[name][first:last] = donors[part[first:last]]
            return self._ask(model, rows[part], taken)

        def ask_all(model: Predict, own: Ints) -> list[Predictions]:
            return [ask(model, own[start : start + size]) for start in range(0, len(own), size)]

        places = [np.flatnonzero(self.model_of[rows] == number) for number in range(len(self.models))]
        with hushed(), self._mapping() as each:
            answers = [one for found in each(ask_all, self.models, places) for one in found]
        return joined(answers).take(np.argsort(np.concatenate(places)))

    @contextmanager
    def _mapping(self) -> Iterator[Callable[..., Iterator[Any]]]:
        if self.threads == 1:
            yield map
            return
        # Each call sets and restores limits of the whole process. This restores them, in whatever order.
        with quiet_single_thread(), ThreadPoolExecutor(self.threads) as pool:
            yield pool.map

    def alters(self, probe: Probe) -> Bools:
        """The rows that may differ from what they were. A category often gets its own value back."""
        differs = np.zeros(len(probe.rows), bool)
        for name in self._inputs(probe.columns):
            if differs.all():
                break
            values = self.values[name].array
            unequal = values.take(probe.rows) != values.take(probe.donors)
            differs |= pd.array(unequal, "boolean").to_numpy(bool, na_value=True)
        return differs

    def _inputs(self, columns: Sequence[str]) -> list[Any]:
        return [name for column in columns for name in self.made_from[column]]

    def _ask(self, model: Predict, rows: Ints, taken: dict[Any, Ints]) -> Predictions:
        columns = {name: _take(values, taken.get(name, rows)) for name, values in self.values.items()}
        inputs = pd.DataFrame(columns)
        try:
            found = predictions_of(model(inputs), self.target)
        except MemoryError:
            raise
        except Exception as error:  # a user's model may raise anything
            raise Refused from error
        if found.score is not None and not np.isfinite(found.score).all():
            raise Refused
        return found

    def with_blank(self, column: str) -> tuple["HeldOut", int]:
        """With a missing value after the column's last, and its place for a probe to take it from."""
        longer = {}
        for name in self.made_from[column]:
            known = self.values[name]
            blank = known.iloc[:1].reindex([1], fill_value=self.blanks.get(name, np.nan))
            longer[name] = pd.concat([known, blank], ignore_index=True)
        return replace(self, values=self.values | longer), len(known)

    def texts(self, column: str, rows: Ints) -> list[str]:
        """As the model gets them."""
        return [str(text) for text in self.values[self.made_from[column][0]].iloc[rows]]

    def with_texts(self, column: str, texts: Sequence[str]) -> tuple["HeldOut", int]:
        """Likewise with more texts, and the place of the first."""
        name = self.made_from[column][0]
        known = self.values[name]
        kind = known.dtype if isinstance(known.dtype, pd.StringDtype) else object
        longer = pd.concat([known, pd.Series(texts, dtype=kind)], ignore_index=True)
        return replace(self, values=self.values | {name: longer}), len(known)


def _take(values: pd.Series, rows: Ints) -> Any:
    """Bare arrays are much the quickest to make a frame of, but it would guess a new type for objects."""
    if values.dtype.kind in "biuf":
        return values.values.take(rows)
    return pd.Series(values.array.take(rows), dtype=values.dtype, copy=False)


def joined(parts: list[Predictions]) -> Predictions:
    scores = [part.score for part in parts if part.score is not None]
    return Predictions(
        np.hstack(scores) if len(scores) == len(parts) else None,
        np.hstack([part.flagged for part in parts]),
        all(part.probability for part in parts),
    )


def model_inputs(bound: BoundModel | None, dataset: Dataset) -> pd.DataFrame:
    return inputs_of(bound, dataset) if bound else feature_frame(dataset.features).iloc[dataset.rows]


def fold_models(experiment: Experiment) -> list[FoldModel]:
    """Those that gave the headline; none where a supplied model gave it itself."""
    if experiment.kind == "model" or experiment.cv is None:
        return []
    runs = experiment.cv.runs.get(SUBMITTED, experiment.cv.runs["none"])
    return runs[0].models if isinstance(runs, list) else []


def hold_out(
    bound: BoundModel | None, dataset: Dataset, folds: Sequence[FoldModel] = (), jobs: int = 1
) -> HeldOut:
    """Each fold's model for its test rows, or else the supplied model for all."""
    frame = model_inputs(bound, dataset).reset_index(drop=True)
    made_from: dict[str, list[Any]] = {column.name: [] for column in dataset.features}
    if bound:
        sources = list(bound.wiring.sources)
        blanks: dict[Any, Any] = bound.wiring.blanks
    else:
        sources = [column.name for column in dataset.features for _ in features_of(column)]
        blanks = blanks_of(frame)
    for name, source in zip(frame, sources, strict=True):
        if source in made_from:
            made_from[source].append(name)
    model_of = np.zeros(dataset.size, np.int16)
    for number, fold in enumerate(folds):
        model_of[fold.test] = number
    models: list[Predict] = [fold.predict for fold in folds]
    if bound and not models:
        models = [bound.answer]
    threads = 1 if bound else count_jobs(jobs)  # a user's model may not be safe in threads
    return HeldOut(dataset.target, dict(frame.items()), made_from, blanks, models, model_of, threads)
