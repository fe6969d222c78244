"""Training on a weighted sample of a large file's common rows, most of which teach nothing new.

As in local case-control sampling (Fithian and Hastie 2014), a rough model says which rows resemble the rare
ones. The weights undo the sampling, so the loss is that of all rows on average.
"""

import numpy as np
from sklearn.base import clone

from reporter.stats.arrays import Floats, Ints

FEWEST_KEPT, KEPT_FOR_EACH_RARE = 20_000, 10
LEAST_CHANCE = 0.03  # which bounds a row's weight
PILOT = {
    "n_estimators": 20,
    "num_leaves": 31,
    "learning_rate": 0.3,
    "reg_lambda": 1,
    "max_delta_step": 10,
    "max_bin": 63,
}


def enough_for(rare_rows: int) -> int:
    return max(FEWEST_KEPT, KEPT_FOR_EACH_RARE * rare_rows)


def sampling_weights(
    pilot: object, inputs: Floats, y: Ints, weight: Floats | None, seed: int
) -> Floats | None:
    """For each row, how many it stands for, or 0. None where sampling would not halve the rows."""
    rare = y != np.bincount(y).argmax()
    wanted = enough_for(int(rare.sum()))
    if not rare.any() or rare.sum() + wanted + LEAST_CHANCE * len(y) > len(y) / 2:
        return None
    rng = np.random.default_rng([seed, 17])
    first = rare | (rng.random(len(y)) < wanted / len(y))
    rough = clone(pilot).set_params(**PILOT).fit(inputs[first], rare[first])
    need = np.sqrt(rough.predict_proba(inputs)[:, 1]) * (1 if weight is None else weight)
    chance = np.where(rare, 1, np.minimum(LEAST_CHANCE + wanted * need / need[~rare].sum(), 1))
    weights: Floats = (rng.random(len(y)) < chance) / chance
    return weights
