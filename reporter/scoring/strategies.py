"""The ways of rebalancing a training set."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reporter.dataset.dataset import FEWEST_EVENTS
from reporter.errors import InputError
from reporter.scoring.runs import CannotRun
from reporter.settings import nearest
from reporter.stats.arrays import Floats, Ints

BAGS = 10
NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """A training set: a selection of the fold's rows, or rows made anew."""

    inputs: Any
    y: Ints
    weight: Floats | None
    index: Ints | None = None  # if given, `y` and `weight` already follow it and `inputs` does not
    thinned: Floats | None = None  # how many rows each stands for, where a sample of them will do
    counts: Ints | None = None  # of each class, where only such a sample was made

    def pick(self, index: Ints) -> "TrainingSet":
        return TrainingSet(
            self.inputs, self.y[index], None if self.weight is None else self.weight[index], index
        )


Sizes = Callable[[Ints, float], Ints]
Resample = Callable[[TrainingSet, Ints, np.random.Generator], list[TrainingSet]]


@dataclass(frozen=True)
class Strategy:
    name: str
    resample: Resample  # several training sets make an ensemble
    sizes: Sizes | None = None  # the class sizes to reach at a ratio; None if there is no ratio to tune
    needs_weights: bool = False


def grown(counts: Ints, ratio: float) -> Ints:
    """Each class that is present, brought up to `ratio` of the largest."""
    return np.asarray(np.where(counts > 0, np.maximum(counts, round(ratio * counts.max())), 0))


def shrunk(counts: Ints, ratio: float) -> Ints:
    """Each class cut down until the smallest is `ratio` of it. A handful of rows sets no size."""
    second_largest = np.sort(counts)[-2]
    smallest = counts[counts >= max(min(FEWEST_EVENTS, second_largest), 1)].min()
    return np.asarray(np.minimum(counts, round(smallest / ratio)))


def _none(rows: TrainingSet, sizes: Ints, rng: np.random.Generator) -> list[TrainingSet]:
    return [rows]


def _weights(rows: TrainingSet, sizes: Ints, rng: np.random.Generator) -> list[TrainingSet]:
    weight = np.ones(len(rows.y)) if rows.weight is None else rows.weight
    totals = np.bincount(rows.y, weight)
    return [replace(rows, weight=weight * weight.sum() / (np.count_nonzero(totals) * totals[rows.y]))]


def _at_random(rows: TrainingSet, sizes: Ints, rng: np.random.Generator) -> list[TrainingSet]:
    chosen = []
    for label, size in enumerate(sizes):
        own = np.flatnonzero(rows.y == label)
        if size > len(own):
            chosen += [own, rng.choice(own, size - len(own))]
        else:
            chosen.append(rng.permutation(own)[:size])
    return [rows.pick(np.sort(np.concatenate(chosen)))]


def _bagging(rows: TrainingSet, sizes: Ints, rng: np.random.Generator) -> list[TrainingSet]:
    sizes = shrunk(sizes, 1.0)
    classes = [(np.flatnonzero(rows.y == label), size) for label, size in enumerate(sizes) if size]
    return [rows.pick(np.concatenate([rng.choice(own, size) for own, size in classes])) for _ in range(BAGS)]


def _synthetic(kind: str, rows: TrainingSet, sizes: Ints, rng: np.random.Generator) -> list[TrainingSet]:
    counts = np.bincount(rows.y, minlength=len(sizes))
    # A single row has no neighbour to move toward.
    growing = {label: int(size) for label, size in enumerate(sizes) if size > counts[label] > 1}
    if not growing:
        return [rows]
    neighbours = min(NEIGHBOURS, int(counts[list(growing)].min()) - 1)
    if kind == "smote":
        from reporter.scoring.smote import smote

        made = smote(rows.inputs, rows.y, rows.weight, growing, neighbours, rng, rows.thinned)
        counts[list(growing)] = list(growing.values())
        return [TrainingSet(*made, counts=counts)]
    try:
        return _custom(_sampler(kind, growing, neighbours, int(rng.integers(2**31))), rows, sizes, rng)
    except (RuntimeError, ValueError) as error:
        if kind == "adasyn":  # it places rows only where classes mix, and by whole numbers
            raise CannotRun("nothing-to-add") from error
        raise


def _sampler(kind: str, growing: dict[int, int], neighbours: int, seed: int) -> Any:
    from imblearn import combine, over_sampling

    from reporter.scoring.neighbours import LocalNeighbours

    shared = {"sampling_strategy": growing, "random_state": seed}
    smote = over_sampling.SMOTE(k_neighbors=LocalNeighbours(n_neighbors=neighbours + 1), **shared)
    return {
        "borderline-smote": over_sampling.BorderlineSMOTE(k_neighbors=neighbours, **shared),
        "adasyn": over_sampling.ADASYN(n_neighbors=neighbours, **shared),
        "smote-enn": combine.SMOTEENN(smote=smote),
    }[kind]


def _custom(sampler: Any, rows: TrainingSet, sizes: Ints, rng: np.random.Generator) -> list[TrainingSet]:
    from reporter.scoring.points import resample_points

    sampler = deepcopy(sampler)
    if getattr(sampler, "random_state", 0) is None:
        sampler.random_state = int(rng.integers(2**31))
    return [TrainingSet(*resample_points(sampler, rows.inputs, rows.y, rows.weight))]


NONE = Strategy("none", _none)
STRATEGIES = {
    strategy.name: strategy
    for strategy in (
        NONE,
        Strategy("weights", _weights, needs_weights=True),
        Strategy("undersample", _at_random, shrunk),
        Strategy("oversample", _at_random, grown),
        *(
            Strategy(kind, partial(_synthetic, kind), grown)
            for kind in ("smote", "borderline-smote", "adasyn")
        ),
        Strategy("smote-enn", partial(_synthetic, "smote-enn"), grown),
        Strategy("balanced-bagging", _bagging),
    )
}


def find_strategies(wanted: Sequence[Any]) -> list[Strategy]:
    """The strategies asked for, after `none`, which all are compared with."""
    found = {NONE.name: NONE}
    for item in wanted:
        if hasattr(item, "fit_resample"):
            name = type(item).__name__
            name = f"{name} {len(found)}" if name in found else name
            found[name] = Strategy(name, partial(_custom, item))
        elif isinstance(item, str) and item in STRATEGIES:
            found[item] = STRATEGIES[item]
        else:
            raise InputError(f"There is no strategy {item!r}. {nearest(str(item), STRATEGIES)}")
    return list(found.values())
