"""Everything that takes a model to ask."""

from contextlib import suppress
from typing import Any

from reporter.dataset.dataset import FEWEST_EVENTS
from reporter.evaluation.drivers.bench import Bench
from reporter.evaluation.drivers.card import describe_model, learning_curve
from reporter.evaluation.drivers.effects import with_effects
from reporter.evaluation.drivers.importance import measure_importance
from reporter.evaluation.drivers.stress import stress_inputs
from reporter.evaluation.metrics import AppliedRule
from reporter.record.drivers import Driver
from reporter.scoring.experiment import Experiment
from reporter.scoring.held_out import Refused, fold_models, hold_out
from reporter.settings import Settings


def examine(experiment: Experiment, in_use: AppliedRule, event: int, settings: Settings) -> dict[str, Any]:
    dataset = experiment.dataset
    held_out = hold_out(experiment.bound, dataset, fold_models(experiment), settings.jobs)
    bench = Bench(dataset, held_out, in_use, settings.seed)
    found: dict[str, Any] = {"learning_curve": learning_curve(experiment, settings)}
    drivers: list[Driver] = []
    enough = dataset.deciding_events >= FEWEST_EVENTS and any(one.y_true.any() for one in bench.cases.samples)
    # The audit of the rows as they are stands, whatever the model makes of altered ones.
    with suppress(Refused):
        if enough and bench.columns and not {"drivers", "stress"} <= set(settings.skip):
            drivers, importance = measure_importance(bench)  # which also tells what to stress
            if "drivers" not in settings.skip:
                found |= {"drivers": drivers, "importance": importance}
                found["drivers"] = with_effects(bench, drivers)
            if "stress" not in settings.skip:
                found["stress"] = stress_inputs(bench, drivers, event)
    return found | {"model": describe_model(experiment, bench, drivers, event, settings)}
