"""How often the audit cries wolf: a winner among equals, or a finding against a sound model."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeClassifier

import reporter
from validation.worlds import FEATURES, World

# True recall is within ten points of true accuracy in each, so accuracy does not mislead.
SOUND = [World(40, 0.1, 4.0), World(150, 0.05, 4.2), World(400, 0.2, 3.5)]


class Shuffler:
    """Drops a few rows at random, so that a random tree comes out different but no better."""

    random_state = None

    def __init__(self, salt):
        self.salt = salt

    def fit_resample(self, X, y):
        keep = np.random.default_rng([self.random_state, self.salt]).permutation(len(y))[len(y) // 50 :]
        return X[keep], y[keep]


def with_context(frame, rng):
    """Columns that give every check something to look at."""
    return frame.assign(region=rng.choice(list("abcd"), len(frame)), day=rng.integers(100, size=len(frame)))


def trial(case, rng):
    if case in ("noise", "equal samplers"):
        frame = World(rng.choice([50, 150]), 0.1, 0 if case == "noise" else 2).draw(rng)[[*FEATURES, "y"]]
        options = {"model": "logistic", "ratios": 1}
        if case == "equal samplers":
            tree = ExtraTreeClassifier(min_samples_leaf=5, random_state=0).fit(frame[FEATURES], frame.y)
            options = {"model": tree, "strategies": [Shuffler(salt) for salt in range(4)]}
        record = reporter.audit(frame, target="y", jobs=1, **options).record
        return [
            {
                "what": f"A winner among equals, {case}",
                "limit": 0.05,
                "happened": record.recommendation.refitted,
            }
        ]

    world = SOUND[rng.integers(len(SOUND))]
    frame = with_context(world.draw(rng), rng).drop(columns=["p", "entity"])
    options = {"model": "logistic"}
    if case == "own model":
        train = with_context(world.draw(rng, rows=6000), rng)
        options = {
            "model": LogisticRegression(C=100).fit(train[FEATURES], train.y),
            "train": train,
            "time": "day",
        }
    result = reporter.audit(frame, target="y", by="region", strategies="none", repeats=1, jobs=1, **options)
    # In these worlds, only the warning about the number of events can be true.
    untrue = [one.code for one in result.raised if one.severity == "warning" and one.code != "imprecise"]
    return [
        {"what": f"Blocked though sound, {case}", "limit": 0.01, "happened": result.status == "blocked"},
        {"what": f"An untrue warning, {case}", "limit": 0.05, "happened": bool(untrue), "codes": untrue},
    ]


def cases():
    return [("noise",), ("equal samplers",), ("own model",), ("reference model",)]


def summarise(rows):
    for (what, limit), runs in pd.DataFrame(rows).groupby(["what", "limit"], sort=False):
        codes = runs.codes.explode().value_counts().to_dict()
        yield (
            what,
            runs.happened.mean(),
            "<",
            limit,
            ", ".join(f"{code} {count}" for code, count in codes.items()),
        )
