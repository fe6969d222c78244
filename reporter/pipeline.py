"""The one way through an audit: settings, data, scores, figures, conclusions, record."""

from contextlib import AbstractContextManager

from reporter.conclusions.conclude import check_terms, conclude
from reporter.dataset.dataset import make_dataset
from reporter.evaluation.figures import check_dataset, evaluate
from reporter.inputs import DataSource, Dialogue, open_inputs
from reporter.provenance import make_provenance
from reporter.record.audit import FORMAT, Record
from reporter.scoring.experiment import Experiment
from reporter.scoring.strategies import find_strategies
from reporter.scoring.subjects import run_experiment
from reporter.scoring.workers import Pool, Workers, open_pool
from reporter.settings import Settings


def run_audit(
    source: DataSource, given: Settings, dialogue: Dialogue, pool: AbstractContextManager[Pool] | None = None
) -> tuple[Record, Experiment]:
    """The record, and the row-level scores behind it, which no document may show.

    A caller that has started the `pool` already hands it over, and it is closed after the last fit.
    """
    # Whatever can be refused is refused before the first fit.
    find_strategies(given.strategies)
    check_terms(given)
    if given.has_scores:
        dialogue.cores_free()

    with pool or open_pool(given) as started:
        table, supplied, settings = open_inputs(source, given, dialogue)
        dataset = make_dataset(table, settings)
        check_dataset(dataset, settings)
        experiment = run_experiment(dataset, supplied, settings, Workers(started, dialogue.progress))
    dialogue.cores_free()

    measured = evaluate(experiment, settings, target_guessed=not given.target)
    figures, conclusions = conclude(measured, settings)

    record = Record(
        **dict(figures),
        **dict(conclusions),
        format=FORMAT,
        about=settings.about,
        notes=settings.notes,
        provenance=make_provenance(figures, table, supplied, settings),
    )
    return record, experiment
