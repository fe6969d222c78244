"""Whether the search for weak segments leaves a calibrated model alone, and finds a planted fault."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from reporter.dataset.dataset import make_dataset
from reporter.evaluation.cases import make_cases
from reporter.evaluation.in_use import as_given
from reporter.evaluation.segments import search_segments
from reporter.inputs import Dialogue, open_inputs
from reporter.scoring.subjects import run_experiment
from reporter.scoring.workers import Workers, open_pool
from reporter.settings import make_settings

ROWS = 20_000
SAME_ROWS = 0.5  # of the rows in either set, the share in both from which a found segment is the planted one
NUMBERS = ["x0", "x1", "x2", "x3", "x4"]
CATEGORIES = {
    "plan": [0.5, 0.5],
    "channel": [0.5, 0.25, 0.25],
    "region": [0.25] * 4,
    "product": [0.4, 0.25, 0.2, 0.1, 0.05],
    "sector": [0.125] * 8,
}
# Each holds on 5% of the rows.
PLANTED = {
    "one condition": lambda frame: frame["product"] == "e",
    "two conditions": lambda frame: (frame.channel == "b") & (frame.x3 > 0.8416),
    "three conditions": lambda frame: (frame.plan == "a") & (frame.region == "c") & (frame.x1 < -0.2533),
}
NULLS = {
    "plain": {},
    "few events": {"by": "region"},
    "groups": {"by": ["region", "plan"]},
    "entities": {"group": "customer_id"},
    "undeclared entities": {},
    "weights": {"weight": "weight"},
    "bent scores": {},
    "reference model": {"model": "logistic", "strategies": "none", "repeats": 1, "score": None},
}


def columns(rng, rows):
    frame = pd.DataFrame(rng.normal(size=(rows, len(NUMBERS))), columns=NUMBERS)
    for name, shares in CATEGORIES.items():
        frame[name] = rng.choice(list("abcdefgh")[: len(shares)], rows, p=shares)
    return frame


def draw(rng, rows=ROWS, rate=0.05, planted=None, odds=4, entity_size=1):
    """Columns, the outcome y, and p: its true risk outside any planted segment.

    An entity's rows share every column but x4, and half of them share their luck too.
    """
    entity = rng.integers(rows // entity_size, size=rows) if entity_size > 1 else np.arange(rows)
    frame = (
        columns(rng, entity.max() + 1).iloc[entity].reset_index(drop=True).assign(x4=rng.normal(size=rows))
    )
    signal = frame[NUMBERS] @ rng.normal(0, 0.55, len(NUMBERS)) + 0.5 * (frame.region == "a")
    p = expit(signal + brentq(lambda shift: expit(signal + shift).mean() - rate, -20, 20))
    luck = np.where(rng.random(rows) < 0.5, rng.random(rows)[entity], rng.random(rows))
    risk = p if planted is None else expit(logit(p) + np.log(odds) * PLANTED[planted](frame))
    frame = frame.assign(y=(luck < risk).astype(int), p=p)
    return frame.assign(customer_id=entity) if entity_size > 1 else frame


def rows_where(frame, clauses):
    """What the report's words pick out, by pandas alone."""
    tests = {
        "is": lambda x, c: x == c.value,
        "is-not": lambda x, c: x != c.value,
        "missing": lambda x, c: x.isna(),
        "known": lambda x, c: x.notna(),
        "at-least": lambda x, c: x >= c.value,
        "at-most": lambda x, c: x <= c.value,
        "under": lambda x, c: x < c.value,
        "from-to": lambda x, c: x.between(c.value, c.end),
        "from-to-under": lambda x, c: x.between(c.value, c.end, "left"),
    }
    return np.all([tests[one.relation](frame[one.column], one) for one in clauses], axis=0)


def is_planted(frame, planted, found):
    truth = PLANTED[planted](frame).to_numpy()
    return bool((truth & found).sum() >= SAME_ROWS * (truth | found).sum())


def searcher(frame, **options):
    """The search alone, ready to be called. The rest of an audit would take most of the study's time."""
    given = make_settings({"target": "y", "score": "p", "threshold": 0.2, "jobs": 1} | options)
    dialogue = Dialogue()
    with open_pool(given) as pool:
        workers = Workers(pool, dialogue.progress)
        table, supplied, settings = open_inputs(frame, given, dialogue)
        experiment = run_experiment(make_dataset(table, settings), supplied, settings, workers)
    rule = as_given(experiment.headline, make_cases(settings, experiment.dataset, experiment.folds))
    return partial(search_segments, experiment.dataset, rule.own, settings)


def _calibrated(case, rng):
    rows = {"plain": ROWS, "few events": 1000}.get(case, 4000)
    frame = draw(
        rng,
        rows,
        0.05 if case in ("plain", "few events") else 0.15,
        entity_size=5 if "entities" in case else 1,
    )
    if case == "weights":
        return frame.assign(weight=rng.lognormal(size=rows))
    if case == "reference model":
        return frame.drop(columns="p")
    # Wrong everywhere alike, which is a fault of calibration and no segment.
    return frame.assign(p=np.sqrt(frame.p) * 0.9) if case == "bent scores" else frame


def trial(case, rate, rng):
    if case in NULLS:
        found = searcher(_calibrated(case, rng), **NULLS[case])()
        return [{"case": case, "rate": 0, "happened": bool(found["segments"])}]
    frame = draw(rng, rate=rate, planted=case)
    found = [is_planted(frame, case, rows_where(frame, one.where)) for one in searcher(frame)()["segments"]]
    return [{"case": case, "rate": rate, "happened": any(found), "others": not all(found)}]


def cases():
    return [(case, None) for case in NULLS] + [(case, rate) for rate in (0.05, 0.02) for case in PLANTED]


def summarise(rows):
    for (case, rate), runs in pd.DataFrame(rows).groupby(["case", "rate"], sort=False):
        if rate:
            detail = f"another segment in {runs.others.mean():.1%}"
            yield (
                f"A planted segment is found, {case}, {rate:.0%} events",
                runs.happened.mean(),
                ">=",
                0.9,
                detail,
            )
        else:
            yield f"A calibrated model gets a segment, {case}", runs.happened.mean(), "<", 0.05, ""
