"""Running a sampler that needs complete, scaled numbers on rows that are neither.

Numbers are standardised, categories and missingness become indicators, and the sampler's rows
are turned back afterwards. A new row thus takes the categories and gaps of its nearer parent.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reporter.scoring.runs import CannotRun
from reporter.stats.arrays import Floats, Ints

MOST_INDICATOR_CELLS = 200_000_000
MISMATCH = 0.5**0.5  # so that another category lies one standard deviation away
# Weights ride along as a column too faint to move any distance, so new rows get their parents'.
FAINT = 2.0**-40


class Geometry:
    """Where the rows of a table lie, for the purpose of finding neighbours."""

    def __init__(self, inputs: Any) -> None:
        self.as_frame = isinstance(inputs, pd.DataFrame)
        frame = inputs.reset_index(drop=True) if self.as_frame else pd.DataFrame(inputs)
        self.frame = frame = frame.infer_objects()
        self.measured = [index for index, (_, column) in enumerate(frame.items()) if _is_measured(column)]
        self.nominal = sorted(set(range(frame.shape[1])) - set(self.measured))
        # A table of floats alone is not copied.
        numbers = frame.iloc[:, self.measured] if self.nominal else frame
        plain = all(dtype == np.float64 for dtype in numbers.dtypes)
        self.numbers = numbers.to_numpy(float) if plain else numbers.to_numpy(float, na_value=np.nan)
        self.centre, self.scale = np.array([_spread(column) for column in self.numbers.T]).reshape(-1, 2).T

    def codes(self, rows: Any) -> list[Ints]:
        return [
            pd.factorize(self.frame.iloc[rows, index], use_na_sentinel=False)[0] for index in self.nominal
        ]

    def blocks(self, rows: Any) -> list[Any]:
        """Standardised numbers, their gaps, and the indicators of each category."""
        numbers, codes = self.numbers[rows], self.codes(rows)
        if sum(int(code.max()) + 1 for code in codes) * len(numbers) > MOST_INDICATOR_CELLS:
            raise CannotRun("too-many-categories")
        missing = np.isnan(numbers)
        indicators = [(code[:, None] == np.arange(code.max() + 1)) * MISMATCH for code in codes]
        standard = np.where(missing, 0, (numbers - self.centre) / self.scale)
        return [standard, missing[:, missing.any(axis=0)], *indicators]

    def table(self, numbers: Floats, examples: Sequence[Ints]) -> Any:
        """Rows of the inputs' own form. `examples` holds, for each category, a row with the value wanted."""
        made = pd.DataFrame(numbers, columns=self.measured, copy=False)
        if self.nominal:
            pairs = zip(self.nominal, examples, strict=True)
            others = pd.DataFrame(
                {index: self.frame.iloc[:, index].array.take(rows) for index, rows in pairs}
            )
            made = pd.concat([made, others], axis=1).sort_index(axis=1) if self.measured else others
        made = made.set_axis(self.frame.columns, axis=1)
        return made if self.as_frame else made.to_numpy()


def resample_points(
    sampler: Any, inputs: Any, y: Ints, weight: Floats | None
) -> tuple[Any, Ints, Floats | None]:
    if sparse.issparse(inputs):
        return _run(sampler, inputs.tocsr().astype(float), y, weight)
    space = Geometry(inputs)
    blocks = space.blocks(slice(None))
    points, new_y, new_weight = _run(sampler, np.hstack(blocks), y, weight)
    numbers, gaps, *indicators = np.split(points, np.cumsum([one.shape[1] for one in blocks])[:-1], axis=1)
    numbers, gappy = numbers * space.scale + space.centre, np.isnan(space.numbers).any(axis=0)
    numbers[:, gappy] = np.where(gaps > 0.5, np.nan, numbers[:, gappy])
    examples = [
        old.argmax(axis=0)[new.argmax(axis=1)] for old, new in zip(blocks[2:], indicators, strict=True)
    ]
    return space.table(numbers, examples), new_y, new_weight


def _spread(column: Floats) -> tuple[float, float]:
    known = column[~np.isnan(column)]
    return known.mean(), known.std()


def _is_measured(column: pd.Series) -> bool:
    """Whether values between those seen make sense: not so for a category or an indicator."""
    if column.dtype.kind not in "fiu":
        return False
    values = column.to_numpy(float, na_value=np.nan)
    return bool(((values > np.fmin.reduce(values)) & (values < np.fmax.reduce(values))).any())


def _run(sampler: Any, points: Any, y: Ints, weight: Floats | None) -> tuple[Any, Ints, Floats | None]:
    if weight is not None:
        faint = weight[:, None] * FAINT
        points = (
            sparse.hstack([points, faint], "csr") if sparse.issparse(points) else np.hstack([points, faint])
        )
    points, y = sampler.fit_resample(points, y)
    points = points if sparse.issparse(points) else np.asarray(points, dtype=float)
    if weight is None:
        return points, np.asarray(y, dtype=np.intp), None
    faint = points[:, [-1]].toarray() if sparse.issparse(points) else points[:, -1]
    # A generative sampler may stray outside the weights that exist.
    return (
        points[:, :-1],
        np.asarray(y, dtype=np.intp),
        np.clip(faint.ravel() / FAINT, weight.min(), weight.max()),
    )
