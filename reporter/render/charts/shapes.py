"""A chart as plain data: what to show, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["main", "accent", "muted", "ink", "pale"]
Values = Sequence[float | None]


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    percent: bool = False
    log: bool = False
    names: Sequence[str] = ()  # for rows or periods at 0, 1, 2 and so on


@dataclass(frozen=True)
class Line:
    x: Values
    y: Values
    label: str = ""
    tone: Tone = "main"
    style: Literal["solid", "dashed", "dotted"] = "solid"
    width: float = 1.5


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    label: str = ""
    tone: Tone = "main"
    shape: Literal["o", "D", "s"] = "o"
    hollow: bool = False


@dataclass(frozen=True)
class Bar:
    value: float
    label: str
    tone: Tone


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    lines: Sequence[Line] = ()
    marks: Sequence[Mark] = ()
    bars: Sequence[Bar] = ()
    cuts: Sequence[Mark] = ()  # upright rules at each mark's x, labelled above the plot
    height: float = 158  # in points
    what_if: str = ""  # the measures on the two axes, for the page's script


def share(label: str) -> Axis:
    return Axis(label, 0, 1, percent=True)


def rows(names: Sequence[str]) -> Axis:
    return Axis("", len(names) - 0.4, -0.6, names=names)


def around(label: str, values: Values, percent: bool = False, from_zero: bool = False) -> Axis:
    """An axis that holds the values with a margin, and does not magnify a trifling spread."""
    known = [value for value in values if value is not None] or [0.0]
    low, high = min(known), max(known)
    margin = max(0.1 * (high - low), (0.08 * abs(high) - (high - low)) / 2) or 0.05
    top = min(high + margin, 1.0) if high <= 1 and not from_zero else high + margin
    return Axis(label, 0 if from_zero else max(low - margin, 0), top, percent)


def guide(x: Values, y: Values, label: str = "", tone: Tone = "muted") -> Line:
    return Line(x, y, label, tone, "dashed", 0.8)


def flagging_all(x: Values, y: Values) -> Line:
    """Dotted, to tell it from the dashes of flagging no one."""
    return Line(x, y, "flag everyone", "muted", "dotted", 1.0)
