"""Accounting for every row and column."""

import numpy as np

from reporter.dataset.dataset import Dataset
from reporter.dataset.identifiers import is_entity
from reporter.dataset.periods import tells_when
from reporter.files.table import Column
from reporter.record.comparison import Validation
from reporter.record.data import ColumnSummary, DataSummary, Role
from reporter.scoring.experiment import Experiment
from reporter.settings import Settings
from reporter.stats.arrays import tally


def summarise_data(experiment: Experiment, settings: Settings, target_guessed: bool) -> DataSummary:
    dataset = experiment.dataset
    table, target, roles = dataset.table, dataset.target, dataset.roles
    unread = "text" if "text-left-out" in experiment.headline.remarks else None
    features = [column.name for column in dataset.features if column.kind != unread]
    in_use = set(features)

    def role(column: Column) -> Role:
        named = roles.of.get(column.name)
        if column.name in in_use and named is None:
            return "feature"
        return named or dataset.unfit.get(column.name, "unused")

    group, time, weight = roles.group, roles.time, roles.weight
    scored = np.ones(dataset.size, dtype=bool) if experiment.folds is None else experiment.folds.of_row >= 0
    single = len(target.events) == 1
    return DataSummary(
        file=table.name,
        file_format=table.format,
        header=table.header,
        lines_above_header=table.lines_above_header,
        empty_rows=table.empty_rows,
        skipped_rows=table.skipped_rows,
        sheet=table.sheet,
        rows_read=table.rows,
        rows_used=dataset.size,
        rows_scored=int(scored.sum()),
        left_out=dataset.left_out,
        target=target.columns if target.task == "multilabel" else target.columns[0],
        target_guessed=target_guessed,
        event_guessed=target.task == "binary" and settings.positive is None,
        classes=target.class_sizes,
        deciding_class=target.label(dataset.deciding_class),
        deciding_events=int((dataset.distinct_events & scored).sum()),
        deciding_entities=None
        if dataset.group is None
        else len(np.unique(dataset.group[dataset.deciding_rows & scored])),
        features=features,
        columns=[
            ColumnSummary(
                name=column.name,
                kind=column.kind,
                role=role(column),
                missing=column.missing,
                missing_spellings=list(column.missing_spellings),
                unreadable=column.unreadable,
                conventions=list(column.conventions),
            )
            for column in table.columns
        ],
        group=group.name if group else None,
        groups=None if dataset.group is None else int(dataset.group.max()) + 1,
        time=time.name if time else None,
        weight=weight.name if weight else None,
        prevalence=settings.prevalence,
        file_prevalence=float(np.average(target.truth[0], weights=dataset.weight)) if single else None,
        copies=dataset.duplicates.summary if dataset.duplicates else None,
        entity_columns=entity_columns(dataset),
        date_columns=date_columns(dataset),
        training_file=experiment.training_file,
        labels=experiment.labels,
    )


def entity_columns(dataset: Dataset) -> list[str]:
    return [column.name for column in dataset.roles.loose if is_entity(column)]


def date_columns(dataset: Dataset) -> list[str]:
    return [column.name for column in dataset.roles.loose if tells_when(column)]


def summarise_validation(experiment: Experiment) -> Validation | None:
    cv = experiment.cv
    folds, dataset = (cv.folds[0], cv.dataset) if cv else (experiment.folds, experiment.dataset)
    if folds is None:
        return None
    outcome = dataset.target.outcomes[0]
    runs = [run for runs in (cv.runs.values() if cv else ()) if isinstance(runs, list) for run in runs]
    on_data, classes = dataset.table is experiment.dataset.table, len(outcome.classes)
    cell = (folds.of_row.astype(np.int16) + 1) * classes + outcome.codes  # rows that only train come first
    return Validation(
        scheme="forward" if folds.forward else "stratified" if dataset.group is None else "grouped",
        folds=folds.count,
        repeats=len(cv.folds) if cv else 1,
        trained_on=None if cv is None else "data" if on_data else "training-file",
        classes=list(outcome.classes),
        test_rows=tally(cell, None, (folds.count + 1) * classes)
        .reshape(-1, classes)[1:]
        .astype(int)
        .tolist(),
        unconverged_fits=sum(run.unconverged for run in runs),
        thinned=any(run.thinned for run in runs),
        screened=runs[0].learner.screened if runs else None,
    )
