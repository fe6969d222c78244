"""The rows on which one event is judged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from reporter.stats.arrays import Z95, Bools, Floats, Ints, Rows, ratio
from reporter.stats.bootstrap import Bootstrap

Amount = Floats | float


@dataclass(frozen=True, eq=False)
class Sample:
    y_true: Bools
    bootstrap: Bootstrap
    weight: Floats | None = None
    cluster: Ints | None = None  # rows of one entity are not independent
    costs: tuple[Amount, Amount] | None = None  # of a miss, of a false alarm
    may_flag_all: bool = True  # a capacity rules that answer out

    def take(self, rows: Rows) -> "Sample":
        return Sample(
            self.y_true[rows],
            self.bootstrap.take(rows),
            None if self.weight is None else self.weight[rows],
            None if self.cluster is None else self.cluster[rows],
            None if self.costs is None else (part(self.costs[0], rows), part(self.costs[1], rows)),
            self.may_flag_all,
        )

    @property
    def plain(self) -> bool:
        """Whether the textbook formulas for independent, equal rows hold."""
        return self.weight is None and self.cluster is None

    @property
    def costs_by_row(self) -> bool:
        return any(isinstance(cost, np.ndarray) for cost in self.costs or ())

    @cached_property
    def total(self) -> float:
        return float(len(self.y_true) if self.weight is None else self.weight.sum())

    def weighted(self, values: Floats | Bools) -> NDArray[Any]:
        return values if self.weight is None else values * self.weight

    def mean(self, values: Floats | Bools) -> float:
        return float(self.weighted(values).sum() / self.total)

    @cached_property
    def total_draws(self) -> Floats:
        return self.bootstrap.total(self.weight)

    def mean_draws(self, values: Floats | Bools) -> Floats:
        return ratio(self.bootstrap.total(self.weighted(values)), self.total_draws)

    def typical_weight(self, rows: Bools) -> float:
        return 1.0 if self.weight is None else float(self.weight[rows].sum() / self.effective(rows))

    def effective(self, rows: Bools, by_cluster: bool = False) -> float:
        """Kish's count of equal rows, or equal clusters, that these rows are worth."""
        if self.plain:
            return float(np.count_nonzero(rows))
        sizes = np.ones(np.count_nonzero(rows)) if self.weight is None else self.weight[rows]
        if by_cluster and self.cluster is not None:
            sizes = np.bincount(self.cluster[rows], sizes).astype(float)
        return float(sizes.sum() ** 2 / (sizes @ sizes)) if len(sizes) else 0.0

    @cached_property
    def z(self) -> float:
        """The critical value: Student's where a few clusters, or heavy rows, carry a class."""
        if self.plain:
            return Z95
        clusters = min(self.effective(rows, by_cluster=True) for rows in (self.y_true, ~self.y_true))
        return float(stdtrit(max(clusters - 1, 2), 0.975))


def part(amount: Amount, rows: Rows) -> Amount:
    return amount[rows] if isinstance(amount, np.ndarray) else amount
