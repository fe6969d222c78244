"""The small parts that the rest of the record is made of."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Count = int | float  # fractional only where rows are weighted
Detail = Annotated[float | None, Field(exclude_if=lambda value: value is None)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Metric(Part):
    """A figure and its 95% interval. One that is undefined has no value, and a reason."""

    value: float | None
    low: float | None = None
    high: float | None = None
    reason: Annotated[str | None, Field(exclude_if=lambda value: value is None)] = None
    se: Detail = None
    at_most: Detail = None
    trials: Detail = None
    p_value: Detail = None


Metrics = dict[str, Metric]


class Confusion(Part):
    tp: Count
    fp: Count
    fn: Count
    tn: Count

    @property
    def events(self) -> Count:
        return self.tp + self.fn

    @property
    def alerts(self) -> Count:
        return self.tp + self.fp

    @property
    def total(self) -> Count:
        return self.tp + self.fp + self.fn + self.tn


class Result(Part):
    """What one way of deciding achieves. A task with several events has no single threshold or confusion."""

    threshold: float | None = None
    confusion: Confusion | None = None
    metrics: Metrics


Flags = Literal["some", "all", "none"]
