"""How two records differ, and how a record stands to some files."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from reporter.record.audit import Record

# Sums come out slightly differently on another processor.
TOLERANCE = 1e-6


class Change(NamedTuple):
    name: str
    old: Any
    new: Any


class Match(NamedTuple):
    role: str
    name: str
    outcome: Literal["matches", "differs", "not-given", "no-hash"]


def changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[Change]:
    """The entries that differ, with None for one that is absent."""
    return [
        Change(key, old.get(key), new.get(key))
        for key in {**old, **new}
        if any(_deep(old.get(key), new.get(key), key))
    ]


def all_changes(old: Record, new: Record) -> list[Change]:
    """Every value that differs, apart from file names and how the target was found."""
    naming: Any = {
        "provenance": True,
        "data": {"file": True, "target_guessed": True, "training_file": {"name"}},
        "challengers": {"__all__": {"name"}},
    }
    return list(
        _deep(old.model_dump(mode="json", exclude=naming), new.model_dump(mode="json", exclude=naming), "")
    )


def _deep(old: Any, new: Any, path: str) -> Iterator[Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _deep(old.get(key), new.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _deep(*pair, f"{path}[{index}]")
    elif isinstance(old, float) and isinstance(new, float):
        if not math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=1e-12):
            yield Change(path, old, new)
    elif old != new:
        yield Change(path, old, new)


def flattened(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
