"""A forest with and without class weights, on two overlapping squares of synthetic points.

Class 1 has 7,000 points on the unit square and class 2 has 100 on [0.9, 1.1] squared. A quarter
of class 2 lies among about 70 points of class 1, where no model can tell them apart.
"""

import numpy as np
import pandas as pd

import reporter

rng = np.random.default_rng(0)
points = np.vstack([rng.uniform(0, 1, (7000, 2)), rng.uniform(0.9, 1.1, (100, 2))])
data = pd.DataFrame(points, columns=["x1", "x2"]).assign(label=[1] * 7000 + [2] * 100)

result = reporter.audit(
    data,
    target="label",
    model="forest",
    strategies="none,weights",
    about={"name": "Two squares (synthetic)"},
    out="two-squares-audit",
)
for strategy in result.record.strategies:
    counts = strategy.default_confusion
    print(f"{strategy.name}: caught {counts.tp} of {counts.events}, with {counts.fp} false alarms")
print(f"Recommended: {result.record.recommendation.strategy}")
