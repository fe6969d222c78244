"""How the model was tested, and what it was compared with."""

from typing import Literal

from reporter.record.event import Load, NetBenefit
from reporter.record.measures import Confusion, Flags, Metric, Metrics, Part, Recalibration, Result, RuleKind

Measure = Literal["cost", "precision_at_k", "average_precision", "f1"]


class Goal(Part):
    measure: Measure
    aim: Literal["cost", "capacity", "precision", "recall", "f1"]
    cost_fn: float | str | None
    cost_fp: float | str | None
    cost_matrix: dict[str, dict[str, float]] | None
    costs: list[list[float]] | None  # the same, complete and in the order of the events
    top_k: int | None
    per: str | None
    min_recall: float | None
    min_precision: float | None


class Validation(Part):
    scheme: Literal["stratified", "grouped", "forward"]
    folds: int
    repeats: int
    trained_on: Literal["data", "training-file"] | None
    classes: list[str]
    test_rows: list[list[int]]  # fold x class
    unconverged_fits: int
    thinned: bool = False  # boosting was trained on a weighted sample of the common rows
    screened: int | None = None  # and on this many of the number columns, chosen in each fold


class RatioTried(Part):
    ratio: float
    value: float
    folds: int  # for which the other folds chose it


class StrategyResult(Part):
    name: str
    outcome: Literal["ran", "skipped", "failed"]
    reason: str | None = None
    detail: str | None = None
    ratio: float | None = None
    ratios: list[RatioTried] = []
    untried_ratios: list[float] = []  # since the first one tried gave no gain
    threshold: float | None = None
    confusion: Confusion | None = None
    own_cost: float | None = None
    metrics: Metrics = {}
    default_confusion: Confusion | None = None
    default_metrics: Metrics = {}
    mean_score: float | None = None
    gain: Metric | None = None  # over `none`, in the goal's measure; positive is better
    wins: bool = False
    training_rows: list[list[int]] = []  # fold x class, after resampling


class Recommendation(Result):
    strategy: str
    ratio: float | None = None
    rule: RuleKind | Literal["in-use"] = "threshold"
    flags: Flags = "some"
    floors_met: bool = True
    # Each of these three is by event.
    thresholds: dict[str, float] = {}  # on the score; under top-k, a further condition
    least_savings: dict[str, float] = {}  # the expected saving from which a row is flagged
    recalibrations: dict[str, Recalibration] = {}
    top_k: int | None = None  # only so many are flagged, in each query if there are queries
    gain: Metric | None = None  # over the rule in use; positive is better
    gain_measure: str | None = None
    refitted: bool = False  # whether it takes a model other than the headline's


class Challenger(Result):
    name: str
    refitted: bool
    differences: Metrics  # the challenger less the headline model
    rule: Literal["own", "same-alerts"] = "own"
    load: Load | None = None
    at_best: Result | None = None
    best_differences: Metrics = {}  # with each of the two at its best rule
    reversed: bool = False  # its scores clearly run the wrong way
    flag_below: bool = False
    may_have_seen: bool = False
    net_benefit: list[NetBenefit] = []  # for the event in focus


class Tail(Part):
    """Errors of a numeric prediction, each beside that of predicting the mean."""

    metrics: Metrics
    baseline: dict[str, float]
    rmse_gain: Metric
