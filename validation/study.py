"""Run the study, and print each result beside its target. Exits 1 if one is missed.

python -m validation.study [intervals] [optimism] [alarms] [faults] [--trials N]
"""

import argparse
import zlib
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from validation import alarms, faults, intervals, optimism

PARTS = {
    "intervals": (intervals, 400),
    "optimism": (optimism, 200),
    "alarms": (alarms, 300),
    "faults": (faults, 100),
}


class Result(NamedTuple):
    what: str
    value: float
    comparison: str
    target: float
    detail: str

    def met(self, slack=0.0):
        return (
            self.value >= self.target - slack if self.comparison == ">=" else self.value < self.target + slack
        )


def _trials(part, case, number, seeds):
    with threadpool_limits(1):
        rngs = [np.random.default_rng([zlib.crc32(part.encode()), number, seed]) for seed in seeds]
        return [row for rng in rngs for row in PARTS[part][0].trial(*case, rng)]


def run(part, trials=None, jobs=-1):
    module, usual = PARTS[part]
    batches = np.array_split(np.arange(trials or usual), 4)
    calls = [
        delayed(_trials)(part, case, number, seeds)
        for number, case in enumerate(module.cases())
        for seeds in batches
    ]
    return [
        Result(*result)
        for result in module.summarise([row for rows in Parallel(jobs)(calls) for row in rows])
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--trials", type=int, help="for each case")
    arguments, missed = parser.parse_args(), False
    for part in arguments.parts:
        for result in run(part, arguments.trials):
            missed |= not result.met()
            verdict = "ok" if result.met() else "MISSED"
            print(
                f"{result.what:52} {result.value:6.3f} {result.comparison:2} {result.target:.2f} {verdict:6} "
                f"{result.detail}",
                flush=True,
            )
    raise SystemExit(missed)
