import numpy as np
import pandas as pd
import pytest
from imblearn.metrics.pairwise import ValueDifferenceMetric
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from reporter.scoring.smote import smote


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_each_new_row_lies_between_a_rare_row_and_one_of_its_nearest(form):
    rng = np.random.default_rng(0)
    inputs, y = rng.normal(size=(200, 3)) * [1, 10, 100], np.repeat([0, 1], [180, 20])
    made, labels, _ = smote(form(inputs), y, None, {1: 120}, 3, rng)
    made = made.toarray() if sparse.issparse(made) else made
    assert np.array_equal(made[:200], inputs) and np.bincount(labels).tolist() == [180, 120]

    places = (scale(inputs) if form is np.asarray else inputs)[180:]
    near = NearestNeighbors(n_neighbors=3).fit(places).kneighbors(return_distance=False)
    starts, ends = np.repeat(inputs[180:], 3, axis=0), inputs[180:][near.ravel()]
    steps = (made[200:, None] - starts) / (ends - starts)
    on_line = (np.ptp(steps, axis=2) < 1e-9) & (steps[..., 0] >= 0) & (steps[..., 0] <= 1)
    assert on_line.any(axis=1).all()
    assert np.minimum(steps[on_line], 1 - steps[on_line]).mean() == pytest.approx(0.25, abs=0.04)


@pytest.mark.filterwarnings("ignore:.*distance.* is deprecated")  # in the oracle
def test_with_categories_alone_a_new_row_takes_the_commonest_values_of_near_rows():
    rng = np.random.default_rng(0)
    codes, y = rng.integers(6, size=(900, 8)), np.repeat([0, 1], [870, 30])
    made, _, _ = smote(pd.DataFrame(codes).astype("category"), y, None, {1: 200}, 5, rng)

    distances = ValueDifferenceMetric().fit(codes, y).pairwise(codes[870:])
    near = codes[870:][distances.argsort(axis=1)[:, 1:6]]  # parent x neighbour x column
    most = (near[..., None] == np.arange(6)).sum(axis=1).max(axis=2)
    for row in made[900:].to_numpy():
        assert ((near == row).sum(axis=1) == most).all(axis=1).any()


def test_a_thinned_sample_stands_for_all_the_old_and_new_rows():
    rng = np.random.default_rng(2)
    y = np.repeat([0, 1], [150_000, 200])
    inputs, weight = rng.normal(size=(len(y), 2)) + y[:, None], rng.uniform(0.5, 2, len(y))
    thinned = np.where(y, 1.0, 5.0 * (np.arange(len(y)) % 5 == 0))
    whole, sample = (smote(inputs, y, weight, {1: 100_000}, 5, rng, one) for one in (None, thinned))
    assert np.bincount(sample[1]).tolist() == [30_000, 20_200]
    for values in (lambda made: 1, lambda made: 1 + made[:, 0] ** 2):
        full, part = (
            np.bincount(labels, weights * values(made)) for made, labels, weights in (whole, sample)
        )
        assert part == pytest.approx(full, rel=0.03)
