"""What an analyst would write: two models under six strategies, five folds, two jobs.

With `same-fits`, only the fits that an audit of `--model boosting --ratios 1` makes.
The last line printed is the best average precision without rebalancing.
"""

import sys

import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV, cross_validate
from sklearn.preprocessing import StandardScaler

X = pd.read_csv(sys.argv[1], engine="pyarrow")
y = X.pop("y")
same_fits = sys.argv[2:] == ["same-fits"]
models = [LogisticRegression(max_iter=1000), HistGradientBoostingClassifier(random_state=0)]
if same_fits:
    shared = {"max_features": 0.5, "early_stopping": False, "random_state": 0}
    models = [
        HistGradientBoostingClassifier(max_leaf_nodes=8, l2_regularization=1.0, **shared),
        HistGradientBoostingClassifier(max_iter=60, learning_rate=0.15, l2_regularization=0.01, **shared),
    ]

plain = []
for model in models:
    steps = {
        "none": [model],
        "weights": [clone(model).set_params(class_weight="balanced")],
        "undersample": [RandomUnderSampler(random_state=0), model],
        "oversample": [RandomOverSampler(random_state=0), model],
        "smote": [SMOTE(random_state=0), model],
    }
    if not same_fits:
        steps["threshold"] = [TunedThresholdClassifierCV(model, scoring="f1")]
    elif model is models[0]:  # the audit tries small trees, and on this data goes on with large ones
        steps = {"none": [model]}
    for name, own in steps.items():
        found = cross_validate(
            make_pipeline(StandardScaler(), *own),
            X,
            y,
            cv=StratifiedKFold(5, shuffle=True, random_state=0),
            scoring=["average_precision", "roc_auc", "f1", "recall", "precision"],
            n_jobs=2,
        )
        print(type(model).__name__, name, pd.DataFrame(found).filter(like="test").mean().round(3).to_dict())
        plain += [found["test_average_precision"].mean()] * (name == "none")
print(max(plain))
