"""A numeric prediction's errors, overall and among the extremes."""

import numpy as np

from reporter.data.events import Quantity
from reporter.evaluation.metrics import metric
from reporter.record.study import Tail
from reporter.stats.arrays import Estimate, Floats, ratio
from reporter.stats.bootstrap import percentile_interval, spread
from reporter.stats.sample import Sample
from reporter.stats.significance import normal_difference

TAIL_METRICS = ("mae", "rmse", "tail_mae", "tail_rmse", "sera")


def relevance(quantity: Quantity, values: Floats) -> Floats:
    """0 up to the middle of the ordinary rows, rising smoothly to 1 where the event begins."""
    middle = np.median(quantity.values[~quantity.beyond(quantity.values)])
    way = np.clip(ratio(values - middle, quantity.cut - middle, 0), 0, 1)
    return np.where(quantity.beyond(values), 1.0, way * way * (3 - 2 * way))


def evaluate_tail(sample: Sample, quantity: Quantity, values: Floats, predicted: Floats) -> Tail:
    weight = relevance(quantity, values)
    model, mean = (_errors(sample, guess - values, weight) for guess in (predicted, sample.mean(values)))
    gain: Estimate = normal_difference(
        mean["rmse"][0] - model["rmse"][0], spread(mean["rmse"][1] - model["rmse"][1]), sample.z
    )
    return Tail(
        metrics={name: metric(percentile_interval(*model[name], sample.z)) for name in TAIL_METRICS},
        baseline={name: mean[name][0] for name in TAIL_METRICS},
        rmse_gain=metric(gain),
    )


def _errors(sample: Sample, errors: Floats, relevant: Floats) -> dict[str, tuple[float, Floats]]:
    """Each measure, and its bootstrap draws."""
    found = {}
    for prefix, rows in (("", slice(None)), ("tail_", sample.y_true)):
        part, own = sample.take(rows), errors[rows]
        found[f"{prefix}mae"] = part.mean(np.abs(own)), part.mean_draws(np.abs(own))
        found[f"{prefix}rmse"] = part.mean(own**2) ** 0.5, np.sqrt(part.mean_draws(own**2))
    # SERA's integral over relevance cut-offs (Ribeiro and Moniz 2020) equals this weighted sum.
    terms = relevant * errors**2
    return found | {"sera": (sample.mean(terms) * sample.total, sample.mean_draws(terms) * sample.total)}
