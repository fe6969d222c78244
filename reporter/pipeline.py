"""The one way through an audit: settings, data, scores, figures, findings, record."""

from reporter.checks.findings import check_waivers, run_checks, status_of
from reporter.data.dataset import make_dataset
from reporter.data.roles import settle_target
from reporter.evaluation.criteria import check_criteria
from reporter.evaluation.figures import check_dataset, evaluate
from reporter.inputs import Dialogue, Source, open_supplied, open_table
from reporter.provenance import make_provenance
from reporter.record.audit import FORMAT, Record
from reporter.settings import Settings
from reporter.training.scoring import Scoring
from reporter.training.strategies import find_strategies
from reporter.training.subjects import obtain_scores
from reporter.training.workers import open_workers


def run_audit(source: Source, given: Settings, dialogue: Dialogue) -> tuple[Record, Scoring]:
    """The record, and the row-level scores behind it, which no document may show."""
    # Whatever can be refused is refused before the first fit.
    find_strategies(given.strategies)
    check_criteria(given)
    check_waivers(given)

    with open_workers(given, dialogue.progress) as workers:
        table = open_table(source, given)
        supplied = open_supplied(table, given, dialogue)
        settings = settle_target(table, given, supplied.feature_names, dialogue.ask_target)
        dataset = make_dataset(table, settings)
        check_dataset(dataset, settings)
        scoring = obtain_scores(dataset, supplied, settings, workers)

    figures = evaluate(scoring, settings, target_guessed=not given.target)
    findings = run_checks(figures, settings)

    record = Record(
        **dict(figures),
        format=FORMAT,
        status=status_of(findings),
        about=settings.about,
        findings=findings,
        provenance=make_provenance(figures, table, supplied, settings),
    )
    return record, scoring
