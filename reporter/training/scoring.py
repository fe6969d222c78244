"""The scores that an audit judges, and where they came from."""

from dataclasses import dataclass, field

from reporter.data.dataset import Dataset
from reporter.record.data import TrainingFile
from reporter.record.study import Independence, Kind, Remark, ThresholdSource
from reporter.stats.arrays import Floats
from reporter.training.folds import Folds
from reporter.training.scores import Scores
from reporter.training.study import Study

SUBMITTED = "as-submitted"


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's scores, with the rule that makes them decisions."""

    name: str
    scores: Scores | None  # None where nothing could be trained
    threshold: float | None
    source: ThresholdSource
    remarks: tuple[Remark, ...] = ()
    refitted: bool = False
    score_columns: tuple[str, ...] = ()
    model_classes: tuple[int, ...] = ()
    predicted: Floats | None = None  # a regressor's predictions of a numeric target


@dataclass(frozen=True, eq=False)
class Scoring:
    dataset: Dataset
    kind: Kind
    headline: Answers
    independence: Independence
    folds: Folds | None
    study: Study | None = None
    training_file: TrainingFile | None = None
    saved_with: tuple[str, str, str] | None = None
    benchmarks: dict[str, Scores] = field(default_factory=dict)
    own: Answers | None = None  # a refittable model's own answers
    challengers: tuple[Answers, ...] = ()
