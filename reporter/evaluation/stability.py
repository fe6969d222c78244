"""What later rows are compared with, and how these rows differ from the training file's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from reporter.dataset.dataset import Dataset
from reporter.dataset.drift import make_histogram, rows_of
from reporter.dataset.identifiers import is_entity
from reporter.dataset.periods import days_spanned, tells_when
from reporter.evaluation.metrics import AppliedRule
from reporter.evaluation.tuning import Tuned
from reporter.files.table import Column
from reporter.record.audit import Figures
from reporter.record.data import Drift, ScoreDrift
from reporter.record.drivers import Driver
from reporter.record.stability import Profile, ScoreProfile, Stability
from reporter.scoring.experiment import Experiment
from reporter.settings import Settings
from reporter.stats.arrays import Floats, ratio
from reporter.stats.discrimination import ScoredSample
from reporter.stats.ranking import Tally
from reporter.stats.sample import part
from reporter.stats.stability import round_cuts, wide_enough

MOST_INPUTS = 300
# The bands are narrow at the top, where rare events are.
AMONG_OTHERS = (*(np.arange(1, 40) / 40), 0.99, 0.997, 0.999)
AMONG_EVENTS = (*(np.arange(1, 12) / 12), 0.97)
LARGEST_CUT = 1e300  # JSON has no infinity


def assess_stability(
    experiment: Experiment, in_use: AppliedRule, figures: Figures, settings: Settings
) -> dict[str, Any]:
    """The fields that it adds to the figures."""
    training, stability = experiment.training_file, None
    if training is not None and training.drift:
        stability = make_stability("training", training.scores, training.drift, figures.drivers)
    return {"profile": make_profile(experiment.dataset, in_use, figures.drivers), "stability": stability}


def make_stability(
    against: Any, scores: list[ScoreDrift], features: list[Drift], drivers: Sequence[Driver], **rest: Any
) -> Stability:
    reliance = {name: one.importance.value for one in drivers for name in (one.column, *one.related)}
    features = [one.model_copy(update={"importance": reliance.get(one.column)}) for one in features]
    scores = sorted(scores, key=lambda one: -(one.psi or 0))
    return Stability(
        against=against,
        score_psi=scores[0].psi if scores else None,
        scores=scores,
        features=sorted(features, key=lambda one: (-max(one.importance or 0, 0), -one.psi)),
        **rest,
    )


def make_profile(dataset: Dataset, in_use: AppliedRule, drivers: Sequence[Driver]) -> Profile:
    cases = in_use.own.cases
    rank = {name: place for place, one in enumerate(drivers) for name in (one.column, *one.related)}
    columns = sorted(_profiled(dataset), key=lambda column: rank.get(column.name, len(rank)))
    scored = replace(rows_of(dataset).take(cases.rows), weight=cases.samples[0].weight)
    sample = scored.bounded(min(len(columns), MOST_INPUTS)) if columns else scored
    choices = in_use.rule.choices if isinstance(in_use, Tuned) and in_use.kind != "threshold" else {}
    return Profile(
        inputs=[make_histogram(column, sample) for column in columns[:MOST_INPUTS]],
        inputs_left_out=max(len(columns) - MOST_INPUTS, 0),
        sampled=len(sample.rows) if len(sample.rows) < len(scored.rows) else None,
        scores=[profile_scores(one) if one else None for one in in_use.own.scored],
        classes=[list(outcome.classes) for outcome in dataset.target.outcomes],
        cuts={at: float(np.clip(one.threshold, -LARGEST_CUT, LARGEST_CUT)) for at, one in choices.items()},
        dates=days_of(dataset),
    )


def days_of(dataset: Dataset) -> tuple[str, str] | None:
    """By --time or, failing that, by the only column that says when."""
    dated = [dataset.roles.time] if dataset.roles.time else list(filter(tells_when, dataset.roles.loose))
    known = len(dated) == 1 and dataset.values(dated[0]).notna().any()
    return days_spanned(dated[0], dataset.rows) if known else None


def _profiled(dataset: Dataset) -> list[Column]:
    """The model's inputs or, beside supplied scores, the columns that may be. A date always moves on."""
    others = (one for one in dataset.candidates if not (tells_when(one) or is_entity(one)))
    return dataset.inputs or list(others)


def profile_scores(scored: ScoredSample) -> ScoreProfile | None:
    if not scored.has_both_classes or scored.ranking.coarse:
        return None
    sample, (events, others) = scored.sample, scored.ranking.sides
    cuts = round_cuts(events.scores, AMONG_EVENTS) + round_cuts(others.scores, AMONG_OTHERS)
    edges = wide_enough(cuts, events.scores, others.scores)
    if not len(edges):
        return None
    (hits, hit_scores), (rest, rest_scores) = (_by_band(side, edges) for side in (events, others))
    event_rows, other_rows, rows = (
        round(sample.effective(among, by_cluster=True), 1)
        for among in (sample.y_true, ~sample.y_true, np.ones_like(sample.y_true))
    )
    return ScoreProfile(
        edges=edges.tolist(),
        means=_short(ratio(hit_scores + rest_scores, hits + rest, 0)),
        events=_short(hits),
        others=_short(rest),
        event_rows=event_rows,
        other_rows=other_rows,
        rows=rows,
    )


def _by_band(tally: Tally, edges: Floats) -> tuple[Floats, Floats]:
    """Each band's amount, and its sum of scores."""
    starts = np.array([0, *np.searchsorted(tally.scores, edges), len(tally.scores)])
    bands = [slice(*ends) for ends in pairwise(starts)]
    sums = [(tally.scores[band] * part(tally.amounts, band)).sum() for band in bands]
    return 0.0 - np.diff(tally.from_row(starts)), np.array(sums)


def _short(values: Floats) -> list[float]:
    return [float(f"{value:.8g}") for value in values]
