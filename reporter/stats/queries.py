"""Ranking measures within each day or query, as expected values over tied scores."""

from typing import NamedTuple

import numpy as np

from reporter.stats.arrays import Bools, Floats, Ints, ratio


class PerQuery(NamedTuple):
    """One entry for each query; NaN where a measure needs an event and the query has none."""

    places: Floats  # k, or the query's rows if it has fewer
    hits: Floats
    worst_hits: Floats
    best_hits: Floats
    recall: Floats
    ndcg: Floats
    average_precision: Floats
    chance_in_top: Floats  # for each row, in the rows' own order


def per_query(y_true: Bools, y_score: Floats, query: Ints, k: int) -> PerQuery:
    order = np.lexsort((-y_score, query))
    y, score, query = y_true[order], y_score[order], query[order]
    new_query = np.append(True, query[1:] != query[:-1])
    new_tie = new_query | np.append(True, score[1:] != score[:-1])
    first, start = np.flatnonzero(new_query), np.flatnonzero(new_tie)
    owner = np.cumsum(new_query)[start] - 1

    # From here on, one entry for each run of tied scores.
    size = np.diff(start, append=len(y))
    events = np.add.reduceat(y.astype(float), start)
    ahead = start - first[owner]
    inside = np.clip(k - ahead, 0, size)
    seen = np.append(0, np.cumsum(y))
    caught = seen[start + size] - seen[first[owner]]
    discount = np.append(0, np.cumsum(1 / np.log2(np.arange(min(k, len(y))) + 2)))
    gain = events / size * (discount[np.minimum(ahead + size, k)] - discount[np.minimum(ahead, k)])

    def summed(values: Floats) -> Floats:
        return np.bincount(owner, values).astype(float)

    total, hits = summed(events), summed(events * inside / size)
    chance = np.empty(len(y))
    chance[order] = np.repeat(inside / size, size)
    return PerQuery(
        places=summed(inside),
        hits=hits,
        worst_hits=summed(np.maximum(inside - (size - events), 0)),
        best_hits=summed(np.minimum(inside, events)),
        recall=ratio(hits, total),
        ndcg=ratio(summed(gain), discount[np.minimum(total.astype(int), k)]),
        average_precision=ratio(summed(events * caught / (ahead + size)), total),
        chance_in_top=chance,
    )
