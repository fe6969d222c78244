"""The one way through a period: baselines, settings, rows, decisions, figures, conclusions, record."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from reporter.conclusions.monitoring import check_period_terms, conclude_period
from reporter.evaluation.figures import check_dataset
from reporter.inputs import DataSource, Dialogue, open_inputs
from reporter.monitoring.baselines import Filed, inherit, read_baselines, unused
from reporter.monitoring.figures import evaluate_period
from reporter.monitoring.rows import complete, read_rows
from reporter.monitoring.scores import decide
from reporter.provenance import make_provenance
from reporter.record.audit import FORMAT, Record
from reporter.scoring.experiment import Experiment
from reporter.settings import Settings, make_settings


@dataclass(frozen=True, eq=False)
class Review:
    """What the user asked for, once the baselines are open."""

    filed: Filed
    settings: Settings  # with those of the sign-off
    typed: Collection[str]  # the options that are the user's own
    unused: list[str]


def plan_review(options: Mapping[str, Any]) -> Review:
    filed, idle = read_baselines(options.get("baseline")), unused(options)
    typed = {name: value for name, value in options.items() if name not in idle}
    settings = make_settings(inherit(filed.signed, typed))
    check_period_terms(settings)
    return Review(filed, settings, typed.keys(), idle)


def run_monitor(
    review: Review, source: DataSource, given: Settings, dialogue: Dialogue
) -> tuple[Record, Experiment]:
    dialogue.cores_free()
    filed, signed = review.filed, review.filed.signed
    table, supplied, settings = open_inputs(source, given, dialogue, partial(complete, signed, review.typed))
    dataset = read_rows(table, signed, settings)
    check_dataset(
        dataset, settings.model_copy(update={"top_k": None})
    )  # a quiet period may leave places free
    decided = decide(dataset, supplied, signed, settings)
    labels = supplied.join.summary(dataset.target) if supplied.join and signed.tail is None else None
    decided = replace(
        decided, experiment=replace(decided.experiment, labels=labels, previous=supplied.previous)
    )

    figures, conclusions = conclude_period(evaluate_period(filed, decided, settings), signed, settings)

    record = Record(
        **dict(figures),
        **dict(conclusions),
        format=FORMAT,
        about=settings.about,
        notes=settings.notes,
        provenance=make_provenance(figures, table, supplied, settings, filed.inputs, review.typed),
    )
    return record, decided.experiment
