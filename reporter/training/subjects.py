"""Deciding what the headline describes, and obtaining its scores."""

from dataclasses import dataclass, replace

from reporter.data.dataset import Dataset, make_dataset
from reporter.data.table import Column, Table
from reporter.data.training_file import compare_with_training, overlaps
from reporter.errors import InputError
from reporter.models.fitted import FittedModel
from reporter.record.data import TrainingFile
from reporter.record.study import Independence
from reporter.settings import Settings
from reporter.training.folds import make_folds
from reporter.training.from_columns import read_answers
from reporter.training.scoring import Answers, Scoring
from reporter.training.workers import Workers


@dataclass(frozen=True, eq=False)
class Supplied:
    """What the user brought beside the data."""

    model: FittedModel | None
    train: Table | None
    challengers: dict[str, FittedModel]

    @property
    def feature_names(self) -> tuple[str, ...]:
        return (self.model and self.model.feature_names) or ()


def obtain_scores(dataset: Dataset, supplied: Supplied, settings: Settings, workers: Workers) -> Scoring:
    # Imported only where there is a model: scikit-learn takes longer to load than scores take to audit.
    bound, rivals = None, {}
    if supplied.model or supplied.challengers:
        from reporter.training.from_model import bind_to, challenge_with_model, own_answers, score_with_model

        bound = supplied.model and bind_to(dataset, supplied.model)
        rivals = {name: bind_to(dataset, model) for name, model in supplied.challengers.items()}
    if bound or settings.has_scores:
        dataset = dataset.using(bound.features if bound else ())
    trained = _training_rows(dataset, supplied.train, settings)
    training_file = compare_with_training(dataset, supplied.train, trained) if supplied.train else None
    independence = _independence(training_file, settings)

    # Challengers are tried now, so that a bad one is refused before the first fit.
    columns = [_challenge_with_column(dataset, one) for one in dataset.roles.named["--challenger"]]
    for rival in rivals.values():
        own_answers(rival, dataset, None)

    if bound:
        scoring = score_with_model(bound, dataset, trained, independence, settings, workers)
    elif settings.has_scores:
        scoring = _score_from_columns(dataset, independence, settings)
    else:
        from reporter.training.from_reference import score_with_reference

        scoring = score_with_reference(dataset, settings, workers)
    models = [challenge_with_model(name, rival, scoring) for name, rival in rivals.items()]
    return replace(scoring, training_file=training_file, challengers=(*columns, *models))


def _score_from_columns(dataset: Dataset, independence: Independence, settings: Settings) -> Scoring:
    named = dataset.roles.named
    answers = read_answers(dataset, named["--score"], named["--prediction"], settings.threshold)
    folds = next(iter(make_folds(dataset, settings, training=False)), None)
    return Scoring(dataset, "scores", answers, independence, folds)


def _training_rows(dataset: Dataset, train: Table | None, settings: Settings) -> Dataset | None:
    """The training file as something to refit on; None if it lacks a column that has a role."""
    if train is None:
        return None
    only_in_data = dict.fromkeys(("drop", "by", "score", "prediction", "challenger"), ())
    try:
        trained = make_dataset(train, settings.model_copy(update=only_in_data), like=dataset.target)
    except InputError:
        return None
    return trained.using([column.name for column in dataset.features if train.get(column.name)])


def _independence(training_file: TrainingFile | None, settings: Settings) -> Independence:
    overlap = training_file.overlap if training_file else None
    if overlap is None:
        return "held-out" if settings.held_out else "unknown"
    return "overlap" if overlaps(overlap, settings.triggers) else "training-file"


def _challenge_with_column(dataset: Dataset, column: Column) -> Answers:
    if len(dataset.target.events) > 1 and (column.kind == "number" or dataset.target.task == "multilabel"):
        raise InputError(
            f"One column of scores, {column.name!r}, cannot challenge a model of several events. "
            "Give a model file or, for multiclass, a column of predicted labels."
        )
    if column.kind != "number":
        return read_answers(dataset, [], [column], None)
    return read_answers(dataset, [column], [], None)
