"""SMOTE (Chawla et al. 2002) on a table's own columns.

Only the classes that grow are placed among their neighbours, so the work does not grow with the common one.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from reporter.models.thinning import enough_for
from reporter.scoring.neighbours import LocalNeighbours
from reporter.scoring.points import Geometry
from reporter.stats.arrays import Floats, Ints


def smote(
    inputs: Any,
    y: Ints,
    weight: Floats | None,
    sizes: Mapping[int, int],
    neighbours: int,
    rng: np.random.Generator,
    thinned: Floats | None = None,
) -> tuple[Any, Ints, Floats | None]:
    """The rows, followed by new ones that bring each class in `sizes` up to its size.

    Where `thinned` says how many rows each stands for, the result is a weighted sample of both kinds.
    """
    space = None if sparse.issparse(inputs) else Geometry(inputs)
    place: Callable[[Ints], Any]
    if space is None:
        inputs = inputs.tocsr().astype(float)
        place = inputs.__getitem__
    elif space.measured:
        place = lambda rows: np.hstack(space.blocks(rows))  # noqa: E731
    else:
        codes = space.codes(slice(None))
        place = partial(_class_shares, codes, y)

    near, parents, stands_for = np.zeros((len(y), neighbours), np.intp), [], []
    for label, size in sizes.items():
        own = np.flatnonzero(y == label)
        # The nearest is the row itself.
        search = LocalNeighbours(n_neighbors=neighbours + 1)
        near[own] = own[search.kneighbors(place(own))[:, 1:]]
        wanted = size - len(own)
        count = wanted if thinned is None else min(wanted, enough_for(len(own)))
        parents.append(rng.choice(own, count))
        stands_for.append(np.full(count, wanted / count))
    parent = np.concatenate(parents)
    mate, step = near[parent, rng.integers(neighbours, size=len(parent))], rng.random(len(parent))
    nearer, farther = np.where(step < 0.5, parent, mate), np.where(step < 0.5, mate, parent)
    step, old = np.minimum(step, 1 - step), np.arange(len(y)) if thinned is None else np.flatnonzero(thinned)

    if space is None:
        made = sparse.vstack(
            [inputs[old], inputs[nearer] + sparse.diags(step) @ (inputs[farther] - inputs[nearer])], "csr"
        )
    elif space.measured:
        made = space.table(
            _extended(space.numbers, old, nearer, farther, step), [np.r_[old, nearer]] * len(space.nominal)
        )
    else:
        examples = [np.r_[old, _commonest(code, near, parent)] for code in codes]
        made = space.table(np.empty((len(old) + len(parent), 0)), examples)
    new_weight = None if weight is None else _extended(weight[:, None], old, nearer, farther, step).ravel()
    if thinned is not None:
        new_weight = np.concatenate([thinned[old], *stands_for]) * (1 if new_weight is None else new_weight)
    return made, np.r_[y[old], y[parent]], new_weight


def _extended(numbers: Floats, old: Ints, nearer: Ints, farther: Ints, step: Floats) -> Floats:
    """A gap in the nearer parent stays a gap, and one in the farther pulls nowhere."""
    made = np.empty((len(old) + len(step), numbers.shape[1]), order="F")
    for given, new in zip(numbers.T, made.T, strict=True):
        pull = np.nan_to_num(given[farther] - given[nearer])
        new[: len(old)], new[len(old) :] = given[old], given[nearer] + step * pull
    return made


def _class_shares(codes: list[Ints], y: Ints, rows: Ints) -> Floats:
    """With categories alone, two values are as far apart as the classes of their rows are (SMOTE-N)."""
    classes, shares = int(y.max()) + 1, []
    for code in codes:
        counts = np.bincount(code * classes + y, minlength=(code.max() + 1) * classes).reshape(-1, classes)
        shares.append((counts / counts.sum(axis=1, keepdims=True))[code[rows]])
    return np.hstack(shares)


def _commonest(code: Ints, near: Ints, parent: Ints) -> Ints:
    """For each parent, the nearest neighbour with the value that most of its neighbours have."""
    distinct, place = np.unique(parent, return_inverse=True)
    values = code[near[distinct]]
    votes = (values[:, :, None] == values[:, None, :]).sum(axis=2)
    found: Ints = near[distinct, votes.argmax(axis=1)][place]
    return found
