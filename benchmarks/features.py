"""Time each feature, small and large, through the command and through the Python API.

    python benchmarks/features.py [NAME ...]

The API's time is that of `reporter.audit` in a process that has its imports, and writes nothing.
"""

import sys
import time

import numpy as np
import pandas as pd
from timing import AUDIT, WORK, features, saved, scores, timed

import reporter

RNG = np.random.default_rng(7)
SCORED = {"target": "y", "score": "p", "held_out": True}


def with_scores(**columns):
    return lambda rows: scores(rows, 0.03, 7).assign(**{name: make(rows) for name, make in columns.items()})


def keys(each):
    return lambda rows: RNG.integers(max(rows // each, 12), size=rows)


def classes(rows, count=10):
    y = np.minimum(RNG.geometric(0.35, rows) - 1, count - 1)
    return (
        pd.DataFrame(RNG.normal(size=(rows, count)) + 2 * np.eye(count)[y])
        .round(4)
        .add_prefix("k")
        .assign(y=[f"k{k}" for k in y])
    )


def messages(rows):
    y = RNG.random(rows) < 0.1
    words = RNG.zipf(1.3, (rows, 15)) % 20_000 + 7 * y[:, None] * (RNG.random((rows, 15)) < 0.2)
    return pd.DataFrame({"text": [" ".join(f"w{word}" for word in row) for row in words], "y": y})


def shops(rows):
    return features(rows, 10, seed=7).assign(shop=[f"shop {key}" for key in keys(3)(rows)])


# Name: how to make the rows, the options, the sizes.
CASES = {
    "subgroups": (
        with_scores(g=lambda n: RNG.integers(12, size=n), h=RNG.random),
        SCORED | {"by": ["g", "h"]},
        (10**4, 10**6),
    ),
    "entities": (with_scores(g=keys(5)), SCORED | {"group": "g"}, (10**4, 10**6)),
    "periods": (with_scores(t=keys(1000)), SCORED | {"time": "t"}, (10**4, 10**6)),
    "weights-and-costs": (
        with_scores(w=RNG.random, c=RNG.random),
        SCORED | {"weight": "w", "cost_fn": "c", "cost_fp": 0.02},
        (10**4, 10**6),
    ),
    "challenger": (with_scores(old=RNG.random), SCORED | {"challenger": "old", "top_k": 100}, (10**4, 10**6)),
    "queries": (with_scores(q=keys(50)), SCORED | {"per": "q", "top_k": 5}, (10**4, 10**6)),
    "multiclass-scores": (classes, {"target": "y", "score": [f"k{k}" for k in range(10)]}, (10**4, 10**6)),
    "multiclass": (classes, {"target": "y"}, (2000, 20_000)),
    "text": (messages, {"target": "y"}, (2000, 20_000)),
    "wide": (
        lambda columns: features(3000, columns, 0.05, 7),
        {"target": "y", "model": "logistic", "strategies": "none"},
        (200, 2000),
    ),
    "many-categories": (shops, {"target": "y", "strategies": "none"}, (30_000, 300_000)),
    "smote": (
        lambda rows: features(rows, rate=0.2, seed=7),
        {"target": "y", "model": "logistic", "strategies": "smote"},
        (10**4, 10**5),
    ),
}
WRITERS = {
    "csv.gz": lambda frame, path: frame.to_csv(
        path, index=False, compression={"method": "gzip", "compresslevel": 1}
    ),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "feather": lambda frame, path: frame.to_feather(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def both_ways(path, options):
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        words += (
            [flag]
            if value is True
            else [f"{flag}={one}" for one in (value if isinstance(value, list) else [value])]
        )
    command = timed(*AUDIT, "audit", path, *words, "--format", "html,json", "--out", "feature-audit")
    start = time.perf_counter()
    reporter.audit(path, **options)
    return f"command {command}; API {time.perf_counter() - start:.2f} s"


def main(names):
    reporter.audit(features(1000, rate=0.2), target="y", jobs=1)
    for name in names or [*CASES, "readers", "records"]:
        if name in CASES:
            make, options, sizes = CASES[name]
            for size in sizes:
                print(f"{name}, {size:,}: {both_ways(saved('feature.csv', make(size)), options)}", flush=True)
        elif name == "readers":
            for suffix, write in WRITERS.items():
                rows = 10**5 if suffix == "xlsx" else 10**6
                write(scores(rows), WORK / f"feature.{suffix}")
                print(f"{suffix}, {rows:,}: {both_ways(WORK / f'feature.{suffix}', SCORED)}", flush=True)
        else:
            data = saved("feature.csv", scores(10**6))
            both_ways(data, SCORED)
            for words in (
                ["render", "feature-audit", "--format=html"],
                ["render", "feature-audit"],
                ["verify", "feature-audit/report.pdf", "--data", data],
                ["verify", "feature-audit", "--data", data, "--rerun"],
                ["diff", "feature-audit", "feature-audit"],
            ):
                print(
                    f"{' '.join(word for word in words if isinstance(word, str))}: {timed(*AUDIT, *words)}",
                    flush=True,
                )


if __name__ == "__main__":
    main(sys.argv[1:])
