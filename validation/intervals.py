"""How often each 95% interval holds the truth, and whether it is wider than it need be."""

import pandas as pd

from validation.designs import one_event, other_tasks
from validation.worlds import World

WORLDS = [World(30, 0.3), World(30, 0.001), World(100, 0.02), World(1000, 0.1)]
DESIGNS = {
    "supplied": one_event.supplied,
    "grouped": one_event.grouped,
    "weighted": one_event.weighted,
    "cross-validated": one_event.cross_validated,
    "refitted": one_event.refitted,
    "challenger": one_event.challenger,
    "classes": other_tasks.classes,
    "labels": other_tasks.labels,
    "queries": other_tasks.queries,
    "extremes": other_tasks.extremes,
}


def trial(design, world, rng):
    found, truth = DESIGNS[design](world, rng)
    return [
        {"design": design, "world": world, "measure": name, "error": one.value - true}
        | {"covered": one.low <= true <= one.high, "width": one.high - one.low}
        for name, true in truth.items()
        if (one := found.get(name)) and one.low is not None
    ]


def cases():
    return [(design, world) for design in DESIGNS for world in WORLDS]


def summarise(rows):
    frame = pd.DataFrame(rows).astype({"world": str})
    cells = frame.groupby(["design", "measure", "world"], sort=False).agg(
        covered=("covered", "mean"), width=("width", "mean"), spread=("error", "std")
    )
    cells["excess"] = cells.width / (3.92 * cells.spread)
    each = cells.groupby(["design", "measure"], sort=False).agg(
        covered=("covered", "mean"), worst=("covered", "min"), excess=("excess", "median")
    )
    for (design, measure), row in each.iterrows():
        detail = f"worst world {row.worst:.1%}, width {row.excess:.2f} times the ideal"
        target = 0.90 if design in ("cross-validated", "refitted") else 0.93
        yield f"Coverage, {design}, {measure}", row.covered, ">=", target, detail
