"""The fits that an audit of a saved model makes, spread over two cores. Prints their seconds alone."""

import sys
import time

import joblib
import pandas as pd
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold


def fit(model, X, y, new):
    return model.fit(X, y).predict_proba(new)


X = pd.read_csv(sys.argv[1], engine="pyarrow")
y, model = X.pop("y"), clone(joblib.load(sys.argv[2]))
models = [model, clone(model).set_params(class_weight="balanced")] + [
    make_pipeline(sampler(sampling_strategy=ratio, random_state=0), model)
    for sampler in (RandomUnderSampler, RandomOverSampler, SMOTE)
    for ratio in (0.1, 0.33, 1.0)
]
splits = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
start = time.perf_counter()
joblib.Parallel(2)(
    joblib.delayed(fit)(clone(one), X.iloc[train], y.iloc[train], X.iloc[test])
    for train, test in splits
    for one in models
)
print(time.perf_counter() - start)
