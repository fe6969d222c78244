"""The scored rows as one sample for each event, and what decisions on them should achieve."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from reporter.dataset.dataset import FEWEST_EVENTS, Dataset
from reporter.dataset.labels import match_label
from reporter.errors import InputError
from reporter.scoring.folds import Folds
from reporter.scoring.processes import count_jobs
from reporter.settings import Settings, nearest
from reporter.stats.arrays import Bools, Floats, Ints, Rows
from reporter.stats.bootstrap import make_bootstrap
from reporter.stats.sample import Sample
from reporter.stats.thresholds import Aim, Objective

Item = TypeVar("Item")
Found = TypeVar("Found")
THREADED_FROM = 400_000  # scores, under which threads would mostly wait for each other
MOST_THREADS = 3  # each holds a sorted copy of the scores


@dataclass(frozen=True, eq=False)
class Cases:
    rows: Rows  # of the dataset
    samples: list[Sample]
    folds: Folds | None
    goal: Objective
    exclusive: bool  # each row is given exactly one class
    cost_matrix: Floats | None  # true class x predicted class
    query: Ints | None
    top_k: int | None
    block: Ints  # shared by rows that belong together
    threads: int = 1

    @property
    def several(self) -> bool:
        return len(self.samples) > 1

    @property
    def places(self) -> float | None:
        """How many rows can be reviewed in all."""
        return None if self.goal.capacity is None else round(self.goal.capacity * self.samples[0].total, 9)

    @property
    def queries(self) -> tuple[Ints, int] | None:
        return None if self.query is None or self.top_k is None else (self.query, self.top_k)

    @property
    def gain_measure(self) -> str:
        """What a better rule improves. A capacity is there to catch events."""
        name = "recall" if self.goal.aim == "capacity" else self.goal.aim
        return f"macro_{name}" if self.several and name != "cost" else name

    @cached_property
    def assessable(self) -> list[int]:
        """The events large enough to steer a choice; all of them, if none is."""
        large = [index for index, sample in enumerate(self.samples) if sample.y_true.sum() >= FEWEST_EVENTS]
        return large or list(range(len(self.samples)))

    def parts(self) -> Iterator[tuple[Bools, Bools]]:
        """The rows that choose, and the rows that they choose for, so that each row is served once."""
        assert self.folds is not None
        for fold in range(self.folds.count):
            rows = self.folds.of_row == fold
            if self.folds.forward and fold == 0:
                # The first period has no past, so its halves choose for each other, with entities whole.
                half = self.block % 2 == 0
                yield from ((rows & half, rows & ~half), (rows & ~half, rows & half))
            else:
                yield self.folds.choosing(fold), rows

    def each(self, work: Callable[[Item], Found], items: Iterable[Item]) -> list[Found]:
        """The results in order. NumPy sorts and sums large arrays without holding the interpreter."""
        if self.threads == 1:
            return list(map(work, items))
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(work, items))

    def with_folds(self, folds: Folds) -> "Cases":
        return replace(self, folds=replace(folds, of_row=folds.of_row[self.rows]))


CaseMaker = Callable[..., Cases]  # `make_cases` with its settings given


def make_cases(
    settings: Settings,
    dataset: Dataset,
    folds: Folds | None,
    capacity: float | None = None,
    grouped: bool = True,
) -> Cases:
    """`capacity` is a share of the rows, for a file other than the one that --top-k is about."""
    rows = scored_rows(folds)
    cluster = _clusters(dataset, settings.triggers.duplicates)
    bootstrap = make_bootstrap(dataset.size, cluster, settings.seed)
    block = bootstrap.block[rows]
    if not grouped:
        cluster = _clusters(replace(dataset, group=None), settings.triggers.duplicates)
        bootstrap = make_bootstrap(dataset.size, cluster, settings.seed)
    samples = [
        Sample(y, bootstrap, dataset.weight, cluster, dataset.costs).take(rows) for y in dataset.target.truth
    ]

    query = None if dataset.query is None else dataset.query[rows]
    if settings.top_k and query is not None:
        capacity = float(np.minimum(np.bincount(query), settings.top_k).sum() / len(query))
    elif settings.top_k and capacity is None:
        capacity = min(settings.top_k / samples[0].total, 1.0)
    if settings.prevalence is not None:
        samples = [_at_prevalence(samples[0], settings.prevalence)]
    if capacity is not None and capacity < 1:
        samples = [replace(samples[0], may_flag_all=False)]
    goal = Objective(_aim(settings), capacity, settings.min_recall, settings.min_precision)
    exclusive, costs = dataset.target.task == "multiclass", cost_matrix(dataset, settings.cost_matrix)
    threads = (
        min(count_jobs(settings.jobs), MOST_THREADS) if dataset.target.truth.size >= THREADED_FROM else 1
    )
    cases = Cases(rows, samples, None, goal, exclusive, costs, query, settings.top_k, block, threads)
    return cases if folds is None else cases.with_folds(folds)


def scored_rows(folds: Folds | None) -> Rows:
    return slice(None) if folds is None or folds.of_row.min() >= 0 else np.flatnonzero(folds.of_row >= 0)


def _clusters(dataset: Dataset, tolerated: float) -> Ints | None:
    """A few stray copies change no interval, and would cost the textbook formulas."""
    copies = dataset.duplicates.summary.events if dataset.duplicates else 0
    dependent = dataset.group is not None or copies > tolerated * dataset.deciding_rows.sum()
    return dataset.cluster if dependent else None


def _aim(settings: Settings) -> Aim:
    if settings.cost_fn is not None or settings.cost_matrix:
        return "cost"
    if settings.top_k:
        return "capacity"
    if (settings.min_recall is None) == (settings.min_precision is None):
        return "f1"
    return "precision" if settings.min_recall else "recall"


def _at_prevalence(sample: Sample, prevalence: float) -> Sample:
    """Rescale the other rows, so that events caught and missed stay the file's own counts."""
    share = sample.mean(sample.y_true.astype(float))
    scale = share / (1 - share) * (1 - prevalence) / prevalence
    return replace(sample, weight=sample.weighted(np.where(sample.y_true, 1.0, scale)))


def cost_matrix(dataset: Dataset, declared: dict[str, dict[str, float]] | None) -> Floats | None:
    """A right answer costs nothing unless the settings say otherwise; every wrong one needs a cost."""
    if not declared:
        return None
    classes = dataset.target.outcomes[0].classes

    def number(label: str) -> int:
        code = match_label(classes, label)
        if code is None:
            raise InputError(f"cost_matrix names {label!r}, which is not a class. {nearest(label, classes)}")
        return code

    matrix = np.where(np.eye(len(classes)), 0.0, np.nan)
    for true, row in declared.items():
        for predicted, cost in row.items():
            matrix[number(true), number(predicted)] = cost
    if np.isnan(matrix).any():
        true, predicted = (classes[code] for code in np.argwhere(np.isnan(matrix))[0])
        raise InputError(
            f"cost_matrix lacks the cost of taking {true!r} for {predicted!r}. "
            f"Add it under [cost_matrix.{true}]."
        )
    return matrix
