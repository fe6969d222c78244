"""The types that the statistics share."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Rows = Bools | Ints | slice

CHUNK = 2**17
Z95 = 1.959963984540054
Z95_ONE_SIDED = 1.6448536269514722


class Estimate(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    low: float | None = None
    high: float | None = None
    se: float | None = None
    at_most: float | None = None  # a rate's one-sided 95% upper bound
    trials: float | None = None  # the independent rows that a rate is worth
    p_value: float | None = None

    def through(self, rising: Callable[[float], float]) -> "Estimate":
        """A rising function of the figure, to which its interval carries over."""
        low, high = (None if end is None else rising(end) for end in (self.low, self.high))
        return Estimate(rising(self.value), low, high)


def ratio(top: Floats | float, bottom: Floats | float, otherwise: float = np.nan) -> Floats:
    """Divide, with `otherwise` where there is nothing to divide by."""
    tops, bottoms = np.asarray(top, dtype=float), np.asarray(bottom, dtype=float)
    result = np.full(np.broadcast(tops, bottoms).shape, otherwise, dtype=float)
    np.divide(tops, bottoms, out=result, where=bottoms != 0)
    return result


def chunks(rows: int) -> Iterator[slice]:
    """Slices small enough for their temporary arrays to stay in the processor's cache."""
    return (slice(start, start + CHUNK) for start in range(0, rows, CHUNK))


def tally(cell: Ints, amount: Floats | None, cells: int) -> Floats:
    """As `np.bincount`, which would first widen all the cells to eight bytes each."""
    if cells > CHUNK:
        return np.bincount(cell, amount, cells).astype(float)
    totals = np.zeros(cells)
    for part in chunks(len(cell)):
        totals += np.bincount(cell[part], None if amount is None else amount[part], cells)
    return totals


def bracket(ordered: Floats, values: Floats) -> tuple[Ints, Ints]:
    """`np.searchsorted` from the left and from the right, with a second search only for ties."""
    left = np.searchsorted(ordered, values)
    right, tied = left.copy(), np.flatnonzero(ordered.take(left, mode="clip") == values)
    right[tied] = np.searchsorted(ordered, values[tied], "right")
    return left, right


def thinned(values: Floats, most: int) -> Floats:
    """At most `most` evenly spaced entries, with the first and the last."""
    if len(values) <= most:
        return values
    return values.take(np.linspace(0, len(values) - 1, most).round().astype(np.intp))
