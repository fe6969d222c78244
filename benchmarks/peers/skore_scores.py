"""Scores to HTML with skore: its table of measures, and its ROC and precision-recall curves."""

import io
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from skore import EstimatorReport


class Given(ClassifierMixin, BaseEstimator):
    """skore audits estimators, so this one hands back the scores that it is shown."""

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X):
        return np.column_stack([1 - X["p"], X["p"]])

    def predict(self, X):
        return (X["p"].to_numpy() >= 0.5).astype(int)


data = pd.read_csv(sys.argv[1], engine="pyarrow")
report = EstimatorReport(Given().fit(None, None), X_test=data[["p"]], y_test=data["y"], pos_label=1)
page = io.StringIO()
page.write(pd.DataFrame(report.metrics.summarize().frame()).to_html())
for display in (report.metrics.roc(), report.metrics.precision_recall()):
    display.plot().savefig(page, format="svg")
Path("skore.html").write_text(page.getvalue())
