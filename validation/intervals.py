"""How often each 95% interval holds the truth, and whether it is wider than it need be."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

import reporter
from validation.worlds import FEATURES, World

WORLDS = [World(30, 0.3), World(30, 0.001), World(100, 0.02), World(1000, 0.1)]
TARGETS = {"supplied": 0.93, "grouped": 0.93, "weighted": 0.93, "cross-validated": 0.90}
COSTS = (10, 1)


@cache
def _fixed_truth(world):
    return world.truth(world.true_model, world.threshold, COSTS, world.rate)


def trial(design, world, rng):
    frame = world.draw(rng, entity_size=3 if design == "grouped" else 1)
    options = {
        "target": "y",
        "positive": 1,
        "threshold": world.threshold,
        "cost_fn": COSTS[0],
        "cost_fp": COSTS[1],
    }
    truth, total = _fixed_truth(world), len(frame)
    if design == "cross-validated":
        # The truth is how the model trained on all these rows does in the population.
        scaler = StandardScaler().fit(frame[FEATURES])
        model = LogisticRegression().fit(scaler.transform(frame[FEATURES]), frame.y)
        slopes = model.coef_[0] / scaler.scale_
        truth = world.truth(
            (slopes, model.intercept_[0] - slopes @ scaler.mean_), world.threshold, COSTS, world.rate
        )
        frame = frame[[*FEATURES, "y"]]
        options |= {"model": "logistic", "strategies": "none", "repeats": 1, "jobs": 1}
    elif design == "weighted":
        # A survey: other rows are kept less often than events, and unevenly, then weighted back.
        kept = np.where(frame.y, 1.0, rng.choice([0.1, 0.5], len(frame)))
        frame = frame[["y", "p"]].assign(w=rng.choice([0.5, 1.5], len(frame)) / kept)[
            rng.random(len(frame)) < kept
        ]
        total = frame.w.sum()
        options |= {"score": "p", "weight": "w"}
    else:
        frame = frame[["y", "p", "entity"] if design == "grouped" else ["y", "p"]]
        options |= {"score": "p", "group": "entity" if design == "grouped" else None}

    event = reporter.audit(frame, top_k=round(total * world.rate), **options).record.events[0]
    found = event.metrics | (dict(event.calibration.raw) if event.calibration else {})
    return [
        {"design": design, "world": world, "measure": name, "error": one.value - true}
        | {"covered": one.low <= true <= one.high, "width": one.high - one.low}
        for name, true in truth.items()
        if (one := found.get(name)) and one.low is not None
    ]


def cases():
    return [(design, world) for design in TARGETS for world in WORLDS]


def summarise(rows):
    frame = pd.DataFrame(rows).astype({"world": str})
    cells = frame.groupby(["design", "measure", "world"], sort=False).agg(
        covered=("covered", "mean"), width=("width", "mean"), spread=("error", "std")
    )
    cells["excess"] = cells.width / (3.92 * cells.spread)
    each = cells.groupby(["design", "measure"], sort=False).agg(
        covered=("covered", "mean"), worst=("covered", "min"), excess=("excess", "median")
    )
    for (design, measure), row in each.iterrows():
        detail = f"worst world {row.worst:.1%}, width {row.excess:.2f} times the ideal"
        yield f"Coverage, {design}, {measure}", row.covered, ">=", TARGETS[design], detail
