"""The models that the audit trains when it is given none."""

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from reporter.errors import InputError
from reporter.models import encoding
from reporter.models.learner import Learner

# Small trees do best where outcomes are noisy, and large ones where features interact cleanly.
TREES = {
    "boosting": {"max_leaf_nodes": 8, "l2_regularization": 1.0},
    "deep-boosting": {"max_iter": 60, "learning_rate": 0.15, "l2_regularization": 0.01},
}


def reference_learners(name: str | None, frame: pd.DataFrame, rarest: float, seed: int) -> list[Learner]:
    """The model asked for, or those to choose between, simplest first. `rarest` is a class's share."""
    texts = encoding.text_columns(frame)
    only_text = len(texts) == frame.shape[1]
    if name == "boosting" and only_text:
        raise InputError("Boosting cannot use free text, which is all this file has. Use --model logistic.")
    names = [name] if name else ["logistic"] if only_text else ["logistic", "boosting"]
    names += ["deep-boosting"] if "boosting" in names else []
    return [_learner(name, frame, rarest, seed) for name in names]


def _learner(name: str, frame: pd.DataFrame, rarest: float, seed: int) -> Learner:
    encoder = encoding.rate_encoder(frame, seed)
    if name in TREES:
        # Early stopping stays off, since its split would be drawn after resampling.
        classifier = HistGradientBoostingClassifier(
            **TREES[name], max_features=0.5, early_stopping=False, random_state=seed
        )
        finisher = encoding.with_one_hot(encoding.Binner())
        return Learner(name, classifier, encoder, finisher, copies_as_weights=True, cut_at_half=True)

    finisher = encoding.with_one_hot(encoding.scaled_numbers())
    if encoding.text_columns(frame):
        encoder, finisher = encoding.with_text(make_pipeline(encoder, finisher), frame), None
    if name == "logistic":
        # The solver stops when mean risk is within `tol` of the event rate. At 1 event in 10,000,
        # the default would let it predict twice too many.
        classifier = LogisticRegression(max_iter=1000, tol=min(rarest / 1000, 1e-4))
    else:
        classifier = RandomForestClassifier(random_state=seed)
    return Learner(
        name, classifier, encoder, finisher, copies_as_weights=name == "logistic", cut_at_half=True
    )
