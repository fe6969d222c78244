"""The models that the audit trains when it is given none."""

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from reporter.errors import InputError
from reporter.models import encoding
from reporter.models.learner import Learner


def reference_learners(name: str | None, frame: pd.DataFrame, seed: int) -> list[Learner]:
    """The model asked for, or the two to choose between, the simpler first."""
    texts = encoding.text_columns(frame)
    only_text = len(texts) == frame.shape[1]
    if name == "boosting" and only_text:
        raise InputError("Boosting cannot use free text, which is all this file has. Use --model logistic.")
    names = [name] if name else ["logistic"] if only_text else ["logistic", "boosting"]
    return [_learner(name, frame, seed) for name in names]


def _learner(name: str, frame: pd.DataFrame, seed: int) -> Learner:
    encoder = encoding.rate_encoder(frame, seed)
    if name == "boosting":
        # Small trees on half the features: with few events, larger ones learn noise.
        # Early stopping stays off, since its split would be drawn after resampling.
        classifier = HistGradientBoostingClassifier(
            max_leaf_nodes=8, l2_regularization=1.0, max_features=0.5, early_stopping=False, random_state=seed
        )
        finisher = encoding.with_one_hot(encoding.Binner())
        return Learner(name, classifier, encoder, finisher, copies_as_weights=True, cut_at_half=True)

    finisher = encoding.with_one_hot(encoding.scaled_numbers())
    if encoding.text_columns(frame):
        encoder, finisher = encoding.with_text(make_pipeline(encoder, finisher), frame), None
    if name == "logistic":
        classifier = LogisticRegression(max_iter=1000)
    else:
        classifier = RandomForestClassifier(random_state=seed)
    return Learner(
        name, classifier, encoder, finisher, copies_as_weights=name == "logistic", cut_at_half=True
    )
