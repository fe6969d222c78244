"""Charts that set a few figures side by side."""

from reporter.record.audit import Record
from reporter.record.measures import Metric
from reporter.render import formats
from reporter.render.charts.curves import SMALL
from reporter.render.charts.shapes import Axis, Bar, Chart, Line, Mark, Tone, around, guide, rows, share

MOST_LETTERS = 18
MOST_BARS = 8
NAMES = {
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
    "precision_at_k": "precision at k",
    "cost": "cost per 1,000 rows",
    "f1": "F1",
    "macro_f1": "macro F1",
}


def accuracy_bars(record: Record) -> Chart:
    event = record.events[record.focus]
    overall = record.metrics or event.metrics
    common = not record.metrics and event.no_skill["precision"] > 0.5
    baseline = {"multiclass": "Commonest class", "multilabel": "No label at all"}.get(
        record.task, "Flagging no one"
    )
    caught = f"{formats.shorten(event.label, 12)} caught" if record.metrics else "Events caught"
    bars: list[tuple[str, str, Metric, Tone]] = [
        ("Accuracy", "accuracy", overall["accuracy"], "main"),
        (
            "Flagging everyone" if common else baseline,
            "baseline_accuracy",
            overall["baseline_accuracy"],
            "pale",
        ),
        ("Other rows cleared", "specificity", event.metrics["specificity"], "accent")
        if common
        else (
            caught,
            "recall",
            event.metrics["recall"],
            "accent",
        ),
    ]
    drawn = [
        Bar(metric.value or 0, formats.figure(metric.model_dump(), name), tone)
        for _, name, metric, tone in bars
    ]
    return Chart(Axis("", 0, 1), rows([bar[0] for bar in bars]), bars=drawn, height=SMALL)


def class_recall(record: Record) -> Chart:
    present = [event for event in record.events if event.metrics["recall"].value is not None]
    lowest = sorted(present, key=lambda event: event.metrics["recall"].value or 0)[:MOST_BARS]
    bars = []
    for event in lowest:
        recall = event.metrics["recall"]
        tone: Tone = (
            "accent" if event is record.events[record.focus] else "main" if event.assessable else "pale"
        )
        bars.append(Bar(recall.value or 0, formats.figure(recall.model_dump(), "recall"), tone))
    names = [f"{formats.shorten(event.label, 12)} ({event.rows:,})" for event in lowest]
    return Chart(Axis("", 0, 1), rows(names), bars=bars, height=SMALL)


def _strategy_chart(record: Record, name: str, lines: list[Line], marks: list[Mark]) -> Chart:
    ran = [formats.shorten(one.name, MOST_LETTERS) for one in record.strategies if one.outcome == "ran"]
    values = [*(value for line in lines for value in line.x), *(mark.x for mark in marks)]
    x = around(formats.upper_first(NAMES[name]), values, percent=name in formats.PERCENTAGES)
    return Chart(x, rows(ran), lines, marks, height=48 + 18 * len(ran))


def _scaled(value: float | None, name: str) -> float:
    return (value or 0) * (formats.COST_ROWS if name == "cost" else 1)


def strategy_intervals(record: Record) -> Chart:
    ran = [one for one in record.strategies if one.outcome == "ran"]
    name = record.goal.measure if record.goal.measure in ran[0].metrics else "macro_f1"
    lines = [guide([_scaled(ran[0].metrics[name].value, name)] * 2, [-1, len(ran)], tone="pale")]
    marks = []
    for row, strategy in enumerate(ran):
        metric = strategy.metrics[name]
        tone: Tone = "accent" if strategy.wins else "main"
        if metric.low is not None:
            lines.append(
                Line(
                    [_scaled(metric.low, name), _scaled(metric.high, name)], [row, row], tone=tone, width=1.2
                )
            )
        marks.append(Mark(_scaled(metric.value, name), row, tone=tone, shape="s" if strategy.wins else "o"))
    return _strategy_chart(record, name, lines, marks)


def strategy_thresholds(record: Record) -> Chart:
    name = "cost" if record.goal.aim == "cost" else "macro_f1" if record.metrics else "f1"
    ran = [one for one in record.strategies if one.outcome == "ran"]
    ends = [
        [_scaled(metrics[name].value, name) for metrics in (one.default_metrics, one.metrics)] for one in ran
    ]
    widest = max(range(len(ends)), key=lambda row: abs(ends[row][0] - ends[row][1]))
    lines = [Line(pair, [row, row], tone="pale", width=1.2) for row, pair in enumerate(ends)]
    marks = [
        Mark(pair[0], row, "default" * (row == widest), "accent", hollow=True)
        for row, pair in enumerate(ends)
    ]
    marks += [Mark(pair[1], row, "tuned" * (row == widest), shape="D") for row, pair in enumerate(ends)]
    return _strategy_chart(record, name, lines, marks)


def reliability(record: Record, corrected: bool) -> Chart:
    calibration = record.events[record.focus].calibration
    assert calibration is not None
    both = [calibration.raw, calibration.recalibrated or calibration.raw]
    bins = both[corrected].bins
    ends = [end or 0 for one in both for part in one.bins for end in (part.score, part.observed.high)]
    high, low = min(1.12 * max(ends), 1), max(min(ends) / 3, 1e-6)
    log = high < 0.25 or sorted(ends)[len(ends) // 2] < 0.1 * high
    low = low if log else 0
    scale = " (log scale)" * log
    x, y = (
        Axis(label + scale, low, high, percent=True, log=log) for label in ("Predicted risk", "Observed rate")
    )
    lines = [guide([low, high], [low, high], "as predicted")]
    lines += [
        Line([part.score] * 2, [max(part.observed.low or 0, low), part.observed.high], width=0.8)
        for part in bins
    ]
    return Chart(
        x, y, lines, [Mark(max(part.score, low), max(part.observed.value or 0, low)) for part in bins]
    )


def periods(record: Record, names: tuple[str, str]) -> Chart:
    folds = record.events[record.focus].folds
    places = list(range(len(folds)))
    tones: tuple[Tone, Tone] = ("main", "accent")
    lines, marks = [], []
    for name, tone, shift in zip(names, tones, (-0.04, 0.04), strict=True):
        metrics = [fold.metrics[name] for fold in folds]
        x = [place + shift for place in places]
        lines.append(
            Line(
                x,
                [metric.value for metric in metrics],
                NAMES.get(name, name),
                tone,
                "solid" if shift < 0 else "dashed",
            )
        )
        lines += [
            Line([at, at], [metric.low, metric.high], tone=tone, width=0.6)
            for at, metric in zip(x, metrics, strict=True)
        ]
        marks += [
            Mark(at, metric.value, tone=tone)
            for at, metric in zip(x, metrics, strict=True)
            if metric.value is not None
        ]
    x_axis = Axis(
        "Period",
        -0.4,
        len(folds) - 0.6,
        names=[str(place + 1) * (place % (len(folds) // 12 + 1) == 0) for place in places],
    )
    return Chart(x_axis, share("") if names[0] == "recall" else Axis("", 0, 1), lines, marks)
