"""Time the default audit, with its PDF, beside a practised analyst's script that writes no report.

    python benchmarks/default_audit.py [WORD ...]

The words pick inputs by name. Nothing was tuned on these files or on this seed.
"""

import json
import statistics
import sys
import time
from functools import partial
from pathlib import Path

from shapes import REAL, SHAPES
from timing import AUDIT, WORK, saved, timed

import reporter

SEED = 77
RUNS = 3  # of each real file, for the median
PATIENCE = 240  # seconds, after which the script is stopped and its ratio is a lower bound
SCRIPT = Path(__file__).parent.resolve() / "peers" / "lightgbm_script.py"
INPUTS = REAL | {name: partial(make, SEED) for name, make in SHAPES.items()}


def mean_area(record: dict) -> float:
    """Over the folds, as the script has it, where there is one event."""
    folds = record["events"][0]["folds"]
    if record["task"] == "binary":
        return statistics.mean(fold["metrics"]["average_precision"]["value"] for fold in folds)
    return record["metrics"]["average_precision"]["value"]


if __name__ == "__main__":
    warm = REAL["Boston mortgages"]().head(500)
    reporter.audit(warm, target="y", jobs=1, strategies="none", out=WORK / "warm")  # imports and caches
    ratios = {}
    for name, make in INPUTS.items():
        if not any(word in name for word in sys.argv[1:] or [""]):
            continue
        data = saved("table.csv", frame := make())
        # In turns, since a shared machine's speed drifts from minute to minute.
        runs = [
            (
                timed(*AUDIT, "audit", data, "--target", "y"),
                timed(sys.executable, SCRIPT, data, "y", limit=PATIENCE),
            )
            for _ in range(RUNS if name in REAL else 1)
        ]
        ours, theirs = (sorted(own)[len(own) // 2] for own in zip(*runs, strict=True))
        area = mean_area(json.loads((WORK / "table-audit" / "audit.json").read_text()))
        start = time.perf_counter()
        reporter.audit(frame, target="y")
        called = time.perf_counter() - start
        ratios[name] = theirs.seconds / ours.seconds
        reached = f"{float(theirs.output.split()[-1]):.3f}" if theirs.output else "stopped"
        print(
            f"{name} {frame.shape}: {ours}, from Python {called:.1f} s; script {theirs}, "
            f"{ratios[name]:.1f} times ours. "
            f"Average precision {area:.3f}; script {reached}",
            flush=True,
        )
    for kind, names in {"real files": REAL, "shapes": SHAPES}.items():
        if own := [ratios[name] for name in names if name in ratios]:
            print(f"Geometric mean on {kind}: {statistics.geometric_mean(own):.1f}")
