"""The reference model's average precision beside three of scikit-learn's models, on the same folds.

    python benchmarks/reference_model.py

None of the reference model's settings was chosen on these files. Do not tune on them.
"""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from shapes import categories, clusters, public, smooth
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from reporter.inputs import Dialogue
from reporter.pipeline import run_audit
from reporter.settings import make_settings

PUBLIC = [  # package, item, target, and columns that give the target away or name a row
    ("AER", "DoctorVisits", "freepoor", "private freerepat"),
    ("AER", "HealthInsurance", "insurance", ""),
    ("AER", "NMES1988", "medicaid", ""),
    ("AER", "CPS1985", "union", ""),
    ("carData", "Arrests", "released", ""),
    ("carData", "Chile", "vote", ""),
    ("Ecdat", "Benefits", "ui", ""),
    ("ISLR", "Wage", "race", ""),
    ("modeldata", "cells", "class", "case"),
    ("modeldata", "hpc_data", "class", ""),
    ("modeldata", "pd_speech", "class", ""),
    ("modeldata", "stackoverflow", "Remote", ""),
    ("modeldata", "leaf_id_flavia", "species", ""),
    ("openintro", "email", "spam", "time"),
    ("causaldata", "social_insure", "takeup_survey", "address"),
    ("medicaldata", "indo_rct", "outcome", "id"),
]


def noisy_clusters(seed: int) -> pd.DataFrame:
    X, y = make_classification(10_000, 20, n_informative=8, weights=[0.98], random_state=seed)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


SETS = {f"{one[0]}::{one[1]}": partial(public, *one) for one in PUBLIC} | {
    **{f"10,000 x 20, 2%, seed {seed}": partial(noisy_clusters, seed) for seed in (901, 902, 903)},
    "300 x 300": partial(clusters, 300, 300, [0.85, 0.15], 904),
    "200 x 1,000": partial(clusters, 200, 1000, [0.8, 0.2], 905),
    "8,000 rows of categories": partial(categories, 8000, [6, 9, 4, 14, 3, 30], 3, 0.08, 906),
    "6,000 rows, smooth": partial(smooth, 6000, 15, 0.05, 907),
    "60,000 x 12, 1%": partial(clusters, 60_000, 12, [0.99, 0.01], 908),
}
MODELS = {
    "logistic": LogisticRegression(max_iter=1000),
    "boosting": HistGradientBoostingClassifier(random_state=0),
    "forest": RandomForestClassifier(random_state=0),
}
NUMBERS = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
ENCODER = make_column_transformer(
    (NUMBERS, make_column_selector(dtype_include="number")),
    remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
)


def compare(frame: pd.DataFrame) -> dict[str, float]:
    """Pooled out-of-fold average precision of the rare class, or its mean over several classes."""
    options = {"target": "y", "strategies": "none", "skip": "drivers,segments,stress", "jobs": 1}
    _, experiment = run_audit(frame, make_settings(options), Dialogue())
    target, folds = experiment.dataset.target, PredefinedSplit(experiment.folds.of_row)
    scores = {"ours": experiment.headline.predictions.score}
    for name, model in MODELS.items():
        found = cross_val_predict(
            make_pipeline(ENCODER, model),
            frame.drop(columns="y"),
            target.outcomes[0].codes,
            cv=folds,
            method="predict_proba",
        )
        scores[name] = found.T[[event.code for event in target.events]]
    return {
        name: np.mean(list(map(average_precision_score, target.truth, own))) for name, own in scores.items()
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    results = {}
    for title, make in SETS.items():
        results[title] = compare(make().reset_index(drop=True))
        print(f"{title:32}", *(f"{name} {area:.3f}" for name, area in results[title].items()), flush=True)
    table = pd.DataFrame(results).T
    gaps = table.ours - table[list(MODELS)].max(axis=1)
    print("Means:", table.mean().round(3).to_dict())
    print(f"Against the best on each set: {gaps.mean():+.3f}; at worst {gaps.min():+.3f}, on {gaps.idxmin()}")
