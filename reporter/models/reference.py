"""The models that the audit trains when it is given none."""

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from reporter.errors import InputError
from reporter.models import encoding
from reporter.models.boosting import boosted_learners
from reporter.models.learner import Learner
from reporter.settings import Engine


def reference_learners(
    name: str | None, engine: Engine, frame: pd.DataFrame, classes: int, rarest: float, seed: int
) -> list[Learner]:
    """The model asked for, or those to choose between, simplest first. `rarest` is a class's share."""
    only_text = len(encoding.text_columns(frame)) == frame.shape[1]
    if name == "boosting" and only_text:
        raise InputError("Boosting cannot use free text, which is all this file has. Use --model logistic.")
    learners = [] if name == "boosting" else [_on_indicators(name or "logistic", frame, rarest, seed)]
    if name == "boosting" or not (name or only_text):
        learners += boosted_learners(engine, frame, classes, seed)
    return learners


def _on_indicators(name: str, frame: pd.DataFrame, rarest: float, seed: int) -> Learner:
    linear = name == "logistic"
    encoder = encoding.rate_encoder(frame, seed)
    finisher = encoding.scaled_numbers()
    if encoding.few_valued(frame) or encoding.text_columns(frame):  # joining columns copies them all
        finisher = encoding.with_one_hot(finisher, linear and encoding.mostly_zeros(frame))
    if encoding.text_columns(frame):
        encoder, finisher = encoding.with_text(make_pipeline(encoder, finisher), frame), None
    if linear:
        # The solver stops when mean risk is within `tol` of the event rate. At 1 event in 10,000,
        # the default would let it predict twice too many.
        classifier = LogisticRegression(max_iter=1000, tol=min(rarest / 1000, 1e-4))
    else:
        from sklearn.ensemble import RandomForestClassifier

        classifier = RandomForestClassifier(random_state=seed)
    return Learner(name, classifier, encoder, finisher, copies_as_weights=linear, cut_at_half=True)
