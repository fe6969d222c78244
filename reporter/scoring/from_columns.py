"""Scores and decisions that are already in the file."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reporter.dataset.dataset import Dataset
from reporter.dataset.determined import is_confidence
from reporter.dataset.labels import match_labels, read_labels
from reporter.dataset.target import Quantity
from reporter.dataset.vectors import in_unit_range, numbers_in, within_rounding
from reporter.errors import InputError
from reporter.files.names import name_words, word_set
from reporter.files.table import Column
from reporter.record.subject import Remark, ThresholdSource
from reporter.scoring import class_scores
from reporter.scoring.experiment import Predictor
from reporter.scoring.predictions import Predictions, predictions_of_values
from reporter.stats.arrays import Bools, Floats, Ints
from reporter.stats.thresholds import roundest

FEWEST_TO_DOUBT = 20  # rows, before scores that never fall under 0.5 look like confidence
# Under other names, scores from 50 to 100 may be points rather than percentages.
CONFIDENCE_WORDS = word_set("conf confidence certainty prob proba probability")


def read_predictor(
    dataset: Dataset,
    score_columns: Sequence[Column],
    decision_columns: Sequence[Column],
    declared: float | None,
    flag_below: bool = False,
) -> Predictor:
    """Every one of the columns is used, or the run stops."""
    columns = (*score_columns, *decision_columns)
    name = ", ".join(column.name for column in columns)
    quantity = dataset.target.quantity
    for column in columns:
        if not (quantity and _predicts_value(dataset, quantity, column, column in decision_columns)):
            continue
        if len(columns) > 1 or flag_below:
            raise InputError(
                f"{column.name!r} predicts the target's value, which both ranks and decides each row. "
                + ("Leave --flag-below out." if flag_below else "Give it alone, and others as --challenger.")
            )
        predictor = regressor_predictor(
            name, quantity, class_scores.score_numbers(dataset, column)[0], declared
        )
        return replace(predictor, score_columns=(name,))
    if not score_columns:
        return _with_decisions(name, Predictions(None, _decisions(dataset, columns), False), declared)
    if holds_decisions(dataset, score_columns):
        if decision_columns or flag_below:
            raise InputError(
                f"The score column {score_columns[0].name!r} holds decisions, not scores. "
                + ("Leave --flag-below out." if flag_below else "Give it as --challenger, or leave it out.")
            )
        return _scores_as_decisions(name, dataset, score_columns, declared)
    return _from_scores(name, dataset, score_columns, decision_columns, declared, flag_below)


def _from_scores(
    name: str,
    dataset: Dataset,
    columns: Sequence[Column],
    decision_columns: Sequence[Column],
    declared: float | None,
    flag_below: bool,
) -> Predictor:
    score, ordered, remarks = class_scores.read_scores(dataset, columns)
    class_scores.refuse_codes(score, name)
    margins = "margins" in remarks
    if not margins and not in_unit_range(score) and within_rounding(score):
        score, remarks = score.clip(0, 1), (*remarks, "scores-clipped")
    flagged = _decisions(dataset, decision_columns) if decision_columns else None
    entries = sum(len(class_scores.score_numbers(dataset, one)) for one in columns)
    if flag_below and entries > len(score):
        raise InputError(f"{name!r} has a score for each class, so none runs low. Leave --flag-below out.")
    if entries == 1 and not flag_below:
        class_scores.refuse_other_class(dataset, columns[0])
        if (converted := _from_confidence(name, dataset, score, flagged, declared)) is not None:
            score, remarks = converted, (*remarks, "confidence-converted")
        else:
            flag_below = _marks_outliers(dataset, score, flagged)
    if declared is not None:
        score = class_scores.snap_to(score, declared)
    probability = in_unit_range(score) and not flag_below and not margins
    if flag_below:  # just under the negative, since a score that equals the threshold is not flagged
        score, declared = np.nextafter(-score, -np.inf), None if declared is None else -declared
    if flagged is None:
        predictor = _with_rule(name, dataset, score, probability, declared)
    else:
        predictor = _with_decisions(name, Predictions(score, flagged, probability), declared)
    return replace(predictor, remarks=remarks, score_columns=ordered, flag_below=flag_below)


def _with_rule(
    name: str, dataset: Dataset, score: Floats, probability: bool, declared: float | None
) -> Predictor:
    threshold, source = probability_cut(dataset, declared if probability else None)
    if threshold is None:
        flagged = np.arange(len(score))[:, None] == score.argmax(axis=0)
    elif probability:
        flagged = score >= threshold
    elif declared is not None:
        flagged, threshold, source = score >= declared, declared, "declared"
    else:  # 0.5 means nothing on this scale, so flag as many rows as there are events until a cut is tuned
        rates = dataset.target.truth.mean(axis=1)
        cuts = np.array(
            [[np.quantile(one, 1 - rate, method="higher")] for one, rate in zip(score, rates, strict=True)]
        )
        flagged, threshold, source = score >= cuts, cuts.item() if len(cuts) == 1 else None, "event-rate"
    return Predictor(name, Predictions(score, flagged, probability), threshold, source)


def probability_cut(dataset: Dataset, declared: float | None) -> tuple[float | None, ThresholdSource]:
    """The rule for probabilities that come with no decisions."""
    if dataset.target.task == "multiclass":
        return None, "largest-score"
    if declared is not None and not 0 <= declared <= 1:
        raise InputError(
            f"--threshold is {declared:g}, but the scores are probabilities. Give a value from 0 to 1."
        )
    return (0.5, "assumed") if declared is None else (declared, "declared")


def regressor_predictor(
    name: str, quantity: Quantity, predicted: Floats, declared: float | None
) -> Predictor:
    threshold = quantity.sign * (quantity.cut if declared is None else declared)
    scores = predictions_of_values(predicted, quantity).cut_at(None if declared is None else threshold)
    source: ThresholdSource = "event" if declared is None else "declared"
    remarks: tuple[Remark, ...] = ("negated",) if quantity.sign < 0 else ()
    return Predictor(name, scores, threshold, source, remarks, predicted=predicted)


def _predicts_value(dataset: Dataset, quantity: Quantity, column: Column, as_prediction: bool) -> bool:
    """Whether the column predicts the numeric target itself, rather than the event."""
    if (numbers := numbers_in(column)) is None or len(numbers) > 1:
        return False
    values, target = numbers[0, dataset.rows], quantity.values
    # Such a score is centred on the target and errs like a prediction of it, unlike a risk or a logit.
    on_scale = (
        (in_unit_range(target) or not in_unit_range(values))
        and abs(values.mean() - target.mean()) <= np.abs(target - target.mean()).mean() / 2
        and np.mean((values - target) ** 2) <= 2 * target.var()
    )
    return bool(as_prediction or on_scale) and not np.isin(values, (0, 1)).all()


def holds_decisions(dataset: Dataset, columns: Sequence[Column]) -> bool:
    """Whether there is a column for each outcome, with nothing in it but labels, or yes and no."""
    outcomes = dataset.target.outcomes
    return len(columns) == len(outcomes) and all(
        any(_class_codes(dataset, column, outcome.classes) is not None for outcome in outcomes)
        for column in columns
    )


def _scores_as_decisions(
    name: str, dataset: Dataset, columns: Sequence[Column], declared: float | None
) -> Predictor:
    flagged = _decisions(dataset, columns)
    if declared is not None and all(numbers_in(column) is not None for column in columns):
        agrees = np.array_equal(flagged, class_scores.read_scores(dataset, columns).score >= declared)
        declared = None if agrees else declared
    predictor = _with_decisions(name, Predictions(None, flagged, False), declared)
    return replace(predictor, remarks=("read-as-decisions",))


def _decisions(dataset: Dataset, columns: Sequence[Column]) -> Bools:
    target = dataset.target
    if target.task == "multilabel":
        order = class_scores.order_of_labels(
            [column.name for column in columns], len(columns), target.columns
        )
        columns = [columns[place] for place in order]
    elif len(columns) > 1:
        raise InputError("There is one target, so give --prediction once. Name other models as --challenger.")
    codes = []
    for column, outcome in zip(columns, target.outcomes, strict=True):
        if (found := _class_codes(dataset, column, outcome.classes)) is None:
            names = read_labels(column).names
            strange = next((one for one in names if match_labels(outcome.classes, [one]) is None), names[-1])
            raise InputError(
                f"The prediction column {column.name!r} holds {strange!r}, which is not a label of "
                f"{outcome.column!r}. Use the target's labels, or give scores with --score."
            )
        codes.append(found)
    return np.array([codes[event.outcome] == event.code for event in target.events])


def _class_codes(dataset: Dataset, column: Column, classes: Sequence[str]) -> Ints | None:
    """The class of each row; None unless every value names one."""
    numbers = numbers_in(column)
    if numbers is not None and (len(numbers) > 1 or len(np.unique(numbers[0, :1000])) > 2 * len(classes)):
        return None
    if numbers is not None and column.kind != "number":  # such as tensor(1)
        column = replace(column, kind="number", values=pd.Series(numbers[0]))
    labels = read_labels(column)
    matches = match_labels(classes, labels.names)
    if matches is None and dataset.target.outcomes[0].pooled:  # the other classes, by their own names
        own = read_labels(dataset.roles.target[0]).names
        found = match_labels(own, labels.names)
        matches = found and [int(own[code] == classes[1]) for code in found]
    return None if matches is None else np.array(matches)[labels.codes[dataset.rows]]


def _from_confidence(
    name: str, dataset: Dataset, given: Floats, flagged: Bools | None, declared: float | None
) -> Floats | None:
    """The event's probability, if the score is instead that of whichever label was predicted."""
    whole = 100 if given.max() > 1 and CONFIDENCE_WORDS.intersection(name_words(name)) else 1
    score, cut = given / whole, None if declared is None else declared / whole
    if (
        not in_unit_range(score)
        or score.size < FEWEST_TO_DOUBT
        or np.count_nonzero(score < 0.2) > score.size / 2
    ):
        return None
    outcome = dataset.target.outcomes[0]
    classes = len(read_labels(dataset.roles.target[0]).names) if outcome.pooled else len(outcome.classes)
    never_low = score.min() >= 1 / classes and ((score > score.min()) & (score < score.max())).any()
    if flagged is None:
        for column in dataset.roles.free if classes == 2 else ():
            codes = _class_codes(dataset, column, outcome.classes)
            if codes is not None and is_confidence(score[0], codes == 1):
                raise InputError(
                    f"{name!r} is confidence in the predicted label, {column.name!r}, and not the "
                    f"probability of the event. Add --prediction {column.name!r}."
                )
        if never_low and (cut is None or cut <= 0.5):
            raise InputError(
                f"No score in {name!r} is under {whole / classes:.2g}, so it looks like confidence in the "
                "predicted label rather than the probability of the event. Add --prediction with the "
                "predicted labels; or, if it does rise with the event, give the --threshold in use."
            )
        return None
    if flagged.any() and implied_cut(Predictions(score, flagged, True)) is not None:
        return None
    if never_low and classes > 2:
        raise InputError(
            f"{name!r} holds confidence in the predicted label, which leaves the other classes' scores "
            "unknown. Export a score for each class, or leave --score out."
        )
    if not flagged.any() and (never_low or np.median(score) > 0.5 > dataset.target.truth.mean()):
        if cut is not None and cut > score.max():
            return None
        raise InputError(
            f"The scores in {name!r} are high and no row is flagged, so they may be confidence in the "
            "predicted label or the event's probability. "
            "Give the event's probability with the --threshold in use, or leave --score out."
        )
    if never_low or is_confidence(score[0], flagged[0]):
        return np.where(flagged, given, (whole - given).round(12))
    return None


def _marks_outliers(dataset: Dataset, score: Floats, flagged: Bools | None) -> bool:
    """scikit-learn's detectors give an outlier the label -1 and a low score."""
    if flagged is None or dataset.target.label(dataset.target.events[0]) != "-1":
        return False
    return implied_cut(Predictions(-score, flagged, False)) is not None


def _with_decisions(name: str, scores: Predictions, declared: float | None) -> Predictor:
    """Counts follow the decisions and curves the scores."""
    if declared is None:
        return Predictor(name, scores, implied_cut(scores), "decisions")
    # A score that was rounded to the threshold may have been on either side of it.
    score = scores.score
    if score is None or ((scores.flagged != (score >= declared)) & (score != declared)).any():
        raise InputError(
            f"{name!r} already decides each row, and not by that --threshold. Leave one of them out."
        )
    return Predictor(name, scores, declared, "declared")


def implied_cut(scores: Predictions) -> float | None:
    """The roundest threshold that gives exactly these decisions, if there is one."""
    if scores.score is None or len(scores.score) > 1:
        return None
    under = float(scores.score.max(where=~scores.flagged, initial=-np.inf))
    over = float(scores.score.min(where=scores.flagged, initial=np.inf))
    if under < 0.5 <= over and scores.probability:
        return 0.5
    if under >= over or math.isinf(under) or math.isinf(over):
        return None
    return roundest(under, over)
