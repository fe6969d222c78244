"""Logistic regression across thresholds, for both classes.

The data is Breast Cancer Wisconsin (Diagnostic), by Wolberg, Street and Mangasarian, as
scikit-learn ships it.
"""

from sklearn.datasets import load_breast_cancer

import reporter

cancer = load_breast_cancer(as_frame=True)
data = cancer.data.assign(diagnosis=cancer.target_names[cancer.target])

result = reporter.audit(
    data,
    target="diagnosis",
    model="logistic",
    min_recall=0.98,
    about={"name": "Breast cancer diagnosis"},
    out="breast-cancer-audit",
)
print("threshold   malignant: recall precision   benign: recall precision")
for point in result.record.events[0].operating_points:
    counts = point.confusion
    benign = counts.tn / (counts.tn + counts.fp), counts.tn / (counts.tn + counts.fn)
    print(
        f"{point.threshold:9.3f} {point.recall:19.1%} {point.precision:9.1%} {benign[0]:16.1%} "
        f"{benign[1]:9.1%}"
    )
print(result)
