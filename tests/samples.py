"""Synthetic data whose truth is known, and shortcuts for auditing it."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.special import expit, logit

import reporter
from reporter.stats.bootstrap import make_bootstrap
from reporter.stats.sample import Sample


def scores(rows=3000, events=300, separation=2.0, seed=0):
    """Columns y and p, where p is each row's true probability."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) < events).astype(int)
    x = rng.normal(size=rows) + separation * y
    return pd.DataFrame({"y": y, "p": expit(logit(events / rows) + separation * (x - separation / 2))})


def table(rows=1200, events=150, separation=1.2, seed=0):
    """Columns a and b tell y; c and kind are noise."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(rows) < events).astype(int)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    frame[["a", "b"]] += separation * y[:, None]
    return frame.assign(kind=rng.choice(["red", "green", "blue"], rows), y=y)


def counts(tp, fn, fp, tn):
    """Decisions with exactly this confusion."""
    sizes = [tp, fn, fp, tn]
    return pd.DataFrame({"y": np.repeat([1, 1, 0, 0], sizes), "said": np.repeat([1, 0, 1, 0], sizes)})


def classes(sizes=(600, 300, 80, 30), separation=2.0, seed=0):
    """A feature that lifts each class k0, k1 and so on."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x = rng.normal(size=(len(y), len(sizes))) + separation * np.eye(len(sizes))[y]
    return pd.DataFrame(x).add_prefix("x").assign(y=[f"k{code}" for code in y])


def audit_scores(frame, **options):
    return reporter.audit(frame, **({"target": "y", "score": "p", "held_out": True} | options))


def audit_decisions(frame, **options):
    return reporter.audit(frame, **({"target": "y", "prediction": "said", "held_out": True} | options))


def audit_table(frame, **options):
    quick = {"target": "y", "model": "logistic", "strategies": "none", "jobs": 1}
    return reporter.audit(frame, **(quick | options))


def finding(result, code):
    return next(one for one in result.findings if one.code == code)


def outcome(result, code):
    return finding(result, code).outcome


def event(result):
    return result.record.events[result.record.focus]


def value(result, name):
    return event(result).metrics[name].value


def figures(result):
    """Every number of an audit, without its words."""

    def numbers(part):
        if isinstance(part, dict):
            return [number for item in part.values() for number in numbers(item)]
        if isinstance(part, list | tuple):
            return [number for item in part for number in numbers(item)]
        return [] if isinstance(part, str) else [part]

    return numbers(result.record.model_dump(include={"events", "strategies", "metrics", "recommendation"}))


def sample(y, weight=None, cluster=None, costs=None):
    return Sample(np.asarray(y, dtype=bool), make_bootstrap(len(y), cluster, 0), weight, cluster, costs)


@st.composite
def scored_rows(draw):
    """Labels of both classes, scores with many ties, and weights or None."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows, levels = draw(st.integers(4, 80)), draw(st.sampled_from([1, 2, 5, 20, 10_000]))
    y = rng.permutation(np.append([True, True, False, False], rng.random(rows - 4) < rng.random()))
    weight = rng.uniform(0.1, 5, rows) if draw(st.booleans()) else None
    return y, rng.integers(levels, size=rows) / levels, weight
