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
    height: float = 158  # in points
    what_if: str = ""  # the measures on the two axes, for the page's script


def share(label: str) -> Axis:
    return Axis(label, 0, 1, percent=True)


def rows(names: Sequence[str]) -> Axis:
    return Axis("", len(names) - 0.4, -0.6, names=names)


def around(label: str, values: Values, percent: bool = False, from_zero: bool = False) -> Axis:
    """An axis that holds the values with a margin."""
    known = [value for value in values if value is not None] or [0.0]
    low, high = min(known), max(known)
    margin = 0.1 * (high - low) or 0.05 * abs(high) or 0.05
    return Axis(label, 0 if from_zero else low - margin, high + margin, percent)


def guide(x: Values, y: Values, label: str = "", tone: Tone = "muted") -> Line:
    return Line(x, y, label, tone, "dashed", 0.8)
