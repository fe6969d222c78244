"""Confidence intervals in closed form."""

import math

from scipy.special import expit, logit

from reporter.stats.arrays import Z95, Estimate, Floats


def wilson(share: float, trials: float, z: float = Z95) -> tuple[float, float]:
    """Wilson's (1927) score interval."""
    pull = z * z / trials
    half = math.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)
    return (0.0 if share == 0 else low), (1.0 if share == 1 else high)


def mean_share(shares: Floats) -> Estimate:
    """The mean of independent values from 0 to 1, with Wilson's interval on the trials they are worth.

    Half a value is added at each end to judge the spread, so that a few alike are not taken as certain.
    """
    value, count = float(shares.mean()), len(shares)
    mean, square = (float((each.sum() + 0.5) / (count + 1)) for each in (shares, shares**2))
    return Estimate(value, *wilson(value, count * mean * (1 - mean) / (square - mean**2)))


def logit_interval(value: float, se: float, z: float = Z95) -> tuple[float, float]:
    """A normal interval on the log-odds, which stays between 0 and 1."""
    if not 0 < value < 1:
        return value, value
    half = z * se / (value * (1 - value))
    return float(expit(logit(value) - half)), float(expit(logit(value) + half))


def newcombe_auc(auc: float, events: float, others: float, z: float = Z95) -> tuple[float, float]:
    """Newcombe's (2006) score interval for an AUC, which holds with few events."""
    size = (events + others) / 2 - 1

    def covers(true: float) -> bool:
        shape = 1 + size * ((1 - true) / (2 - true) + true / (1 + true))
        return (auc - true) ** 2 <= z * z * true * (1 - true) * shape / (events * others)

    def edge(outside: float) -> float:
        inside = auc
        for _ in range(50):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if covers(middle) else (inside, middle)
        return inside

    return edge(0.0), edge(1.0)


def combine(a: Estimate, b: Estimate, weights: tuple[float, float]) -> Estimate:
    """A weighted sum of two independent estimates, by squaring and adding (Newcombe 1998)."""
    value = a.value * weights[0] + b.value * weights[1]
    below, above = [], []
    for estimate, weight in zip((a, b), weights, strict=True):
        if estimate.low is None or estimate.high is None:
            return Estimate(value)
        ends = [weight * (estimate.low - estimate.value), weight * (estimate.high - estimate.value)]
        below.append(min(ends))
        above.append(max(ends))
    return Estimate(value, value - math.hypot(*below), value + math.hypot(*above))
