"""Turning typed columns into the numbers that the reference models take."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder

from reporter.dataset.identifiers import UNSPACED
from reporter.files.table import Column
from reporter.models.screening import Screen
from reporter.stats.arrays import Ints

MOST_ONE_HOT = 50  # a category with more values is replaced by its cross-fitted event rate
MISSING = 0  # a category of its own. LightGBM would put a negative code with those that it has never seen
BINS = 255
LONG = 50_000  # rows
MANY_INDICATORS = 200
# In a script without spaces each sign is a word, and pairs of them do the rest.
TOKEN = rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[^\w\s]"
END_OF_TEXT = " ¶"  # one word that every row has, so that no fold's vocabulary is empty
TEXT_WEIGHT = 5.0  # tf-idf rows have length 1, so the shared penalty would otherwise flatten them


def feature_frame(columns: Sequence[Column]) -> pd.DataFrame:
    """Floats, integer categoricals and strings. Nothing here depends on which rows will train."""
    features = (feature for column in columns for feature in features_of(column).values())
    named = {f"x{index}": feature for index, feature in enumerate(features)}
    # pandas is quickest with its floats in one block, but that would be a second copy of a long file.
    return pd.DataFrame(named, copy=not columns or len(columns[0].values) < LONG)


def take_rows(frame: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """As `iloc`, with a long table of floats in one block, which a model can take without a copy."""
    if len(frame) < LONG or any(dtype != np.float64 for dtype in frame.dtypes):
        return frame.iloc[rows]
    block = np.empty((frame.shape[1], len(rows)))
    for taken, (_, column) in zip(block, frame.items(), strict=True):
        taken[:] = column.to_numpy()[rows]
    return pd.DataFrame(block.T, frame.index[rows], frame.columns, copy=False)


def features_of(column: Column) -> dict[str, pd.Series]:
    values = column.values
    if column.kind == "date":
        calendar = {part: getattr(values.dt, part).astype(float) for part in ("month", "day_of_week", "hour")}
        days = (values - pd.Timestamp(0)) / pd.Timedelta(days=1)
        return {"value": days} | {name: part for name, part in calendar.items() if part.nunique() > 1}
    if column.kind == "text":
        return {"value": values.astype("string").fillna("") + END_OF_TEXT}
    if column.kind == "number":
        return {"value": values}
    return {"value": pd.Series(pd.Categorical(pd.factorize(values)[0] + 1))}  # so a gap is MISSING


def text_columns(frame: pd.DataFrame) -> list[str]:
    return [str(name) for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.StringDtype)]


def blanks_of(frame: pd.DataFrame) -> dict[Any, Any]:
    """What stands for a missing value, where NaN does not. A category that had none takes it as unseen."""
    categories = frame.select_dtypes("category").items()
    known = {name: MISSING for name, column in categories if MISSING in column.cat.categories}
    return dict.fromkeys(text_columns(frame), "") | known


def few_valued(frame: pd.DataFrame) -> dict[Any, int]:
    """The categories that stay categories, and the number of values in each."""
    sizes = {name: len(column.cat.categories) for name, column in frame.select_dtypes("category").items()}
    return {name: size for name, size in sizes.items() if size <= MOST_ONE_HOT}


def mostly_zeros(frame: pd.DataFrame) -> bool:
    """Whether a sparse matrix would be much the quicker for its indicators."""
    indicators = sum(few_valued(frame).values())
    return indicators > max(MANY_INDICATORS, 5 * frame.shape[1])


def rate_encoder(frame: pd.DataFrame, seed: int, keep: int | None = None) -> Any:
    """Replaces categories that have too many values, leaves out text, and screens the numbers down to `keep`.

    None if there is none of that to do.
    """
    few = few_valued(frame)
    many = [name for name in frame.select_dtypes("category") if name not in few]
    if not many and not text_columns(frame) and not keep:
        return None
    steps = [
        ("rates", RateEncoder(seed), many),
        ("text", "drop", make_column_selector(dtype_include="string")),
    ]
    if keep:
        steps.append(("screen", Screen(keep), list(frame.select_dtypes("number"))))
    return ColumnTransformer(steps, remainder="passthrough").set_output(transform="pandas")


def for_lightgbm(frame: pd.DataFrame, encoded: bool) -> tuple[Any, list[int]]:
    """The step that makes one array of floats, and the places of the categories in it."""
    floats, few = FunctionTransformer(as_floats, kw_args={"dtype": "float"}), few_valued(frame)
    if not (encoded and few):
        return floats, [place for place, name in enumerate(frame) if name in few]
    # How many columns an encoder makes depends on the fold's classes, so the categories go first.
    kinds = [(kind, floats, make_column_selector(dtype_include=kind)) for kind in ("category", "number")]
    return ColumnTransformer(kinds), list(range(len(few)))


def as_floats(frame: pd.DataFrame, dtype: str) -> Any:
    """As `np.asarray`, which would first make an object of every cell beside a category."""
    return frame.to_numpy(dtype)


def scaled_numbers() -> Any:
    return make_pipeline(
        SimpleImputer(add_indicator=True, keep_empty_features=True), StandardScaler(copy=False)
    )


def with_one_hot(numbers: Any, sparse: bool = False) -> Any:
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=sparse, dtype=np.float32)
    return ColumnTransformer(
        [
            ("numbers", numbers, make_column_selector(dtype_include="number")),
            ("categories", one_hot, make_column_selector(dtype_include="category")),
        ],
        sparse_threshold=1.0,
    )


def with_text(table: Any, frame: pd.DataFrame) -> Any:
    """Sparse word and word-pair features beside whatever `table` makes of the other columns."""
    texts = text_columns(frame)
    others = [name for name in frame if name not in texts]
    words = TfidfVectorizer(token_pattern=TOKEN, ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    return ColumnTransformer(
        [("table", table, others), *((name, words, name) for name in texts)],
        sparse_threshold=1.0,
        transformer_weights=dict.fromkeys(texts, TEXT_WEIGHT),
    )


class RateEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """`TargetEncoder` on seeded folds, which its releases have no common way to ask for."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def fit(self, inputs: pd.DataFrame, y: Any) -> Self:
        self.encoder_ = TargetEncoder().set_output(transform="pandas").fit(inputs, y)
        return self

    def fit_transform(self, inputs: pd.DataFrame, y: Any) -> Any:
        classes = self.fit(inputs, y).encoder_.classes_
        events = np.equal.outer(y, classes if len(classes) > 2 else classes[-1:]).astype(float)
        rates = np.empty((*inputs.shape, events.shape[1]))
        for train, test in KFold(5, shuffle=True, random_state=self.seed).split(inputs):
            for place, event in enumerate(events[train].T):
                fold = TargetEncoder(target_type="continuous").fit(inputs.iloc[train], event)
                rates[test, :, place] = fold.transform(inputs.iloc[test])
        return rates.reshape(len(inputs), -1)

    def transform(self, inputs: pd.DataFrame) -> Any:
        return self.encoder_.transform(inputs)

    def get_feature_names_out(self, names: object = None) -> Any:
        return self.encoder_.get_feature_names_out()

    def portable(self, columns: list[str]) -> Any:
        return self.encoder_


class Binner(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Quantile bins, with missing values kept. Boosting is slow to bin weighted rows itself."""

    def fit(self, inputs: pd.DataFrame, y: object = None) -> Self:
        self.edges_ = []
        for column in inputs.to_numpy(float).T:
            ordered = np.sort(column[~np.isnan(column)])
            steps = np.flatnonzero(ordered[1:] > ordered[:-1])
            if len(steps) >= BINS:
                nearest = np.searchsorted(steps, np.arange(1, BINS) * len(ordered) // BINS)
                steps = steps[np.unique(np.minimum(nearest, len(steps) - 1))]
            self.edges_.append((ordered[steps] + ordered[steps + 1]) / 2)
        return self

    def transform(self, inputs: pd.DataFrame) -> Any:
        numbers = inputs.to_numpy(float)
        binned = np.empty(numbers.shape, dtype=np.float32, order="F")
        for index, edges in enumerate(self.edges_):
            binned[:, index] = np.searchsorted(edges, numbers[:, index])
            if len(edges):  # a column with nothing to learn from must not be wholly missing either
                binned[np.isnan(numbers[:, index]), index] = np.nan
        return binned

    def portable(self, columns: list[str]) -> Any:
        stairs = [
            (f"bins{place}", FunctionTransformer(np.interp, kw_args=_staircase(edges)), [place])
            for place, edges in enumerate(self.edges_)
        ]
        return ColumnTransformer(stairs).fit(pd.DataFrame(0.0, [0], columns))


def make_portable(joined: ColumnTransformer) -> None:
    """Swap imbreport's own steps for equals that load without imbreport."""
    for steps in (joined.transformers, fitted := getattr(joined, "transformers_", [])):
        for place, (name, step, columns) in enumerate(steps):
            if isinstance(step, RateEncoder | Binner | Screen):
                steps[place] = (
                    name,
                    step.portable(columns) if steps is fitted and columns else "passthrough",
                    columns,
                )


def _staircase(edges: Any) -> dict[str, Any]:
    corners = np.column_stack([edges, np.nextafter(edges, np.inf)]).ravel()
    return (
        {"xp": corners, "fp": np.arange(1, len(corners) + 1) // 2} if len(edges) else {"xp": [0], "fp": [0]}
    )
