"""Keeping the most telling number columns of a very wide file (Fan and Lv 2008).

Among thousands of columns, trees split mostly on those that fit by luck. Like any other step, the choice is
made on each fold's training rows alone.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer

from reporter.stats.arrays import Floats, Ints, ratio

FEWEST_KEPT = 100
ROWS_FOR_EACH_KEPT = 8
SPREAD_WEIGHT = 0.5  # classes differ in level more often than in spread
CELLS_AT_A_TIME = 2_000_000


def columns_to_keep(frame: pd.DataFrame, classes: int) -> int | None:
    """None unless number columns outnumber rows: in narrower files, screening lost as often as it gained."""
    keep = int(max(FEWEST_KEPT * (classes - 1) ** 0.5, len(frame) / ROWS_FOR_EACH_KEPT))
    return keep if frame.select_dtypes("number").shape[1] > max(len(frame), 3 * keep) else None


class Screen(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, keep: int) -> None:
        self.keep = keep

    def fit(self, inputs: pd.DataFrame, y: Any) -> Self:
        labels, numbers = np.unique(y, return_inverse=True)[1], inputs.to_numpy(float)
        parts = np.array_split(numbers, min(numbers.size // CELLS_AT_A_TIME + 1, numbers.shape[1]), axis=1)
        signal = np.concatenate([_signal(part, labels) for part in parts])
        self.kept_ = list(inputs.columns[np.sort(np.argsort(-signal, kind="stable")[: self.keep])])
        return self

    def transform(self, inputs: pd.DataFrame) -> pd.DataFrame:
        return inputs[self.kept_]

    def get_feature_names_out(self, names: object = None) -> Any:
        return np.array(self.kept_, object)

    def portable(self, columns: list[str]) -> Any:
        kept = ColumnTransformer([("kept", "passthrough", self.kept_)], verbose_feature_names_out=False)
        return kept.set_output(transform="pandas").fit(pd.DataFrame(0.0, [0], columns))


def _signal(numbers: Floats, y: Ints) -> Floats:
    """For each column, how far the classes differ in its ranks, their spread and its gaps, as chi-squares."""
    ranks = pd.DataFrame(numbers).rank().to_numpy()
    gaps = np.isnan(ranks)
    level = _standardised(np.where(gaps, ((~gaps).sum(axis=0) + 1) / 2, ranks))
    missing = _standardised(gaps.astype(float))
    spread = _standardised(np.abs(level))
    for known in (level, missing):  # a column of two values has no spread that its level does not tell
        spread -= known * (spread * known).mean(axis=0)
    members = np.equal.outer(np.arange(y.max() + 1), y) / np.sqrt(np.bincount(y))[:, None]
    between = [np.square(members @ one).sum(axis=0) for one in (level, missing, _standardised(spread))]
    return np.asarray(between[0] + between[1] + SPREAD_WEIGHT * between[2])


def _standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    scale = centred.std(axis=0)
    return centred * ratio(np.ones_like(scale), np.where(scale > 1e-9, scale, 0), 0)
