"""Opening what the user supplied, and asking them what only they can say."""

import os
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path

import pandas as pd

from reporter.dataset.joining import Join, match_rows, read_keys, with_columns
from reporter.dataset.previous import Previous, match_previous
from reporter.dataset.roles import all_challengers, is_column
from reporter.dataset.settle import AskTarget, settle_labels, settle_predictions, settle_target
from reporter.errors import InputError
from reporter.files.options import ReadOptions
from reporter.files.reading import read_table
from reporter.files.table import Table
from reporter.provenance import name_of
from reporter.scoring.subjects import Supplied
from reporter.scoring.workers import Progress
from reporter.settings import REFERENCE_MODELS, Settings, nearest

DataSource = str | os.PathLike[str] | pd.DataFrame
Adapt = Callable[
    [Table, Settings], tuple[Table, Settings]
]  # fits the two to each other, once outcomes are joined


@dataclass(frozen=True)
class Dialogue:
    """How an audit reaches whoever runs it. By default nobody answers."""

    progress: Progress = lambda done, planned: None
    ask_target: AskTarget | None = None
    ask_trust: Callable[[str], bool] = lambda reason: False
    cores_free: Callable[[], None] = lambda: None  # told once nothing is left to fit, and perhaps again
    may_want_model: bool = True  # from the result, though no setting asked to save it


def open_inputs(
    source: DataSource, given: Settings, dialogue: Dialogue, adapt: Adapt | None = None
) -> tuple[Table, Supplied, Settings]:
    """The data with its outcomes, what came beside it, and settings that name every column in use."""
    table, settings, join = open_table(source, given), given, None
    if given.labels is not None:
        table, settings, join = _join_labels(table, given, dialogue.ask_target)
    if adapt is not None:
        table, settings = adapt(table, settings)
    supplied = replace(_open_supplied(table, settings, dialogue), previous=_open_previous(table, settings))
    settings = settle_target(table, settings, supplied.feature_names, dialogue.ask_target)
    settings = settle_predictions(table, settings)
    guessed = settings.has_scores and not given.has_scores
    hands_over = not settings.has_scores and (dialogue.may_want_model or settings.save_model is not None)
    if not (supplied.model or supplied.challengers or hands_over):
        table = replace(table, read_written=None)  # which holds all the file's bytes, for models alone
    return table, replace(supplied, join=join, predictions_guessed=guessed), settings


def open_table(source: DataSource, settings: Settings, beside: bool = False) -> Table:
    """A file that comes `beside` the data is read with the same conventions."""
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a pandas DataFrame or the path of a file."
        )
    options = ReadOptions(**{field.name: getattr(settings, field.name) for field in fields(ReadOptions)})
    if beside:  # these point into the audited file
        options = replace(options, sheet=None, skip_rows=(), keep_rows=())
    return read_table(source if isinstance(source, pd.DataFrame) else Path(source), options)


def _join_labels(table: Table, settings: Settings, ask: AskTarget | None) -> tuple[Table, Settings, Join]:
    assert settings.id is not None
    labels = open_table(settings.labels, settings, beside=True)
    labels = replace(labels, name="labels") if isinstance(settings.labels, pd.DataFrame) else labels
    join = match_rows(table, labels, settings.id)
    settings, columns = settle_labels(table, labels, settings, ask)
    return with_columns(table, join, columns), settings, join


def _open_previous(table: Table, settings: Settings) -> Previous | None:
    if settings.previous is None:
        if settings.id is not None and settings.labels is None:
            read_keys(table, settings.id)  # with nothing to join, it still vouches that no case repeats
        return None
    assert settings.id is not None and settings.grade is not None
    earlier = open_table(settings.previous, settings, beside=True)
    earlier = replace(earlier, name="previous") if isinstance(settings.previous, pd.DataFrame) else earlier
    return match_previous(table, earlier, settings.id, settings.grade)


def _open_supplied(table: Table, settings: Settings, dialogue: Dialogue) -> Supplied:
    train = None if settings.train is None else open_table(settings.train, settings, beside=True)
    rivals = [rival for rival in all_challengers(settings) if not is_column(rival.source, table)]
    if not settings.has_model and not rivals:
        return Supplied(None, train, {})
    if (
        isinstance(settings.model, str)
        and settings.has_model
        and settings.model.isalpha()
        and not Path(settings.model).exists()
    ):
        raise InputError(
            f"--model {settings.model!r} is no file and no reference model. "
            f"{nearest(settings.model, REFERENCE_MODELS)}"
        )

    from reporter.models.loading import load_model

    def trust(reason: str) -> bool:
        return settings.trust_model or dialogue.ask_trust(reason)

    model = load_model(settings.model, trust) if settings.has_model else None
    models = [load_model(rival.source, trust) for rival in rivals]
    names = [
        rival.name
        or (name_of(rival.source) if isinstance(rival.source, str | os.PathLike) else one.description)
        for rival, one in zip(rivals, models, strict=True)
    ]
    names = [name if names.count(name) == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]
    return Supplied(
        model, train, dict(zip(names, models, strict=True)), dict(zip(names, rivals, strict=True))
    )
