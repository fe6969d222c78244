import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, ndcg_score

from reporter.stats.queries import per_query
from reporter.stats.ranking import rank_plain, top_hits
from tests.samples import scored_rows


@given(scored_rows(), st.integers(1, 12))
def test_each_query_agrees_with_scikit_learn(rows, k):
    y, score, _ = rows
    query = np.arange(len(y)) % 2
    found = per_query(y, score, query, k)
    for index in (0, 1):
        own_y, own_score = y[query == index], score[query == index]
        hits = (found.hits[index], found.worst_hits[index], found.best_hits[index])
        assert hits == pytest.approx(top_hits(rank_plain(own_y, own_score), k))
        assert found.chance_in_top[query == index] @ own_y == pytest.approx(hits[0])
        if not own_y.any():
            assert np.isnan([found.ndcg[index], found.recall[index], found.average_precision[index]]).all()
            continue
        assert found.ndcg[index] == pytest.approx(ndcg_score([own_y * 1], [own_score], k=k))
        assert found.average_precision[index] == pytest.approx(average_precision_score(own_y, own_score))
