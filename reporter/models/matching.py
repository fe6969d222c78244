"""Matching a model's columns and classes to a file's."""

import re
from collections.abc import Sequence
from typing import Any

from reporter.data.identifiers import is_identifier
from reporter.data.labels import match_label
from reporter.data.table import Column, Table
from reporter.errors import InputError
from reporter.models.fitted import WAY_ROUND, FittedModel


def match_columns(
    model: FittedModel, table: Table, candidates: tuple[str, ...]
) -> tuple[list[str | None], bool]:
    """The file's column for each of the model's (None if absent and unused), and whether by position."""
    names, needs = model.feature_names, model.needs
    if needs is None:
        return list(candidates), True
    if names is None:
        return list(_by_position(model, table, candidates, len(needs))), True
    found = [find_column(table, name) for name in names]
    missing = [n for n, c, need in zip(names, found, needs, strict=True) if not c and need.kind != "unused"]
    # pandas, XGBoost and CatBoost number nameless columns from 0. Those are not the file's 1, 2, 3.
    counted = names == tuple(str(i) for i in range(len(names)))
    if not table.header:
        shifted = [str(int(name) + 1) for name in names if name.isdecimal()]
        if not counted and len(shifted) == len(names) and set(shifted) <= set(candidates):
            return list(shifted), True
        return list(_by_position(model, table, candidates, len(needs))), True
    if missing and counted:
        return list(_by_position(model, table, candidates, len(needs))), True
    if missing:
        raise lacking(table, missing)
    return [column.name if column else None for column in found], False


def find_column(table: Table, name: str) -> Column | None:
    """By the exact name; else, where only one fits, as LightGBM and ONNX converters respell names."""
    for column in table.columns:
        if name == column.written_name:
            return column
    for column in table.columns:
        if name == column.name:
            return column
    key = _loosely(name)
    alike = [c for c in table.columns if key in (_loosely(c.name), _loosely(c.written_name))]
    return alike[0] if len(alike) == 1 else None


def _loosely(name: str) -> str:
    return re.sub(r"\W", "_", name.strip().casefold()).strip("_")


def lacking(table: Table, names: Sequence[str]) -> InputError:
    columns = "the column" if len(names) == 1 else "the columns"
    return InputError(
        f"{table.name} lacks {columns} {listed(names)}, which the model needs. "
        f"Give a file with the columns that the model was trained on, or {WAY_ROUND}."
    )


def listed(names: Sequence[Any], limit: int = 12) -> str:
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(f"'{name}'" for name in names[:limit]) + more


def _by_position(model: FittedModel, table: Table, candidates: tuple[str, ...], count: int) -> list[str]:
    if len(candidates) == count:
        return list(candidates)
    columns = [table.find(name, "--model") for name in candidates]
    if model.needs and [need.kind for need in model.needs] == ["text"]:
        kept = [c.name for c in columns if c.kind == "text" and 2 * c.missing < table.rows]
    else:
        kept = [c.name for c in columns if not is_identifier(c)]
    if len(kept) == count:
        return kept
    remedy = (
        "Leave out the extra ones with --drop"
        if len(candidates) > count
        else f"If its columns were prepared outside the model, {WAY_ROUND}"
    )
    raise InputError(
        f"The model takes {count} column{'s' * (count != 1)} by position, but {table.name} offers "
        f"{len(candidates)}: {listed(candidates)}. {remedy}."
    )


def match_classes(labels: tuple[Any, ...], classes: tuple[str, ...]) -> tuple[list[int], bool]:
    """For each of the audit's classes, its position among the model's; and whether that had to be assumed."""
    if len(labels) == len(classes):
        named = [match_label(classes, label) for label in labels]
        if set(named) == set(range(len(classes))):
            return [named.index(number) for number in range(len(classes))], False
        if len(labels) == 2 and set(labels) in ({0, 1}, {-1, 1}):
            return [1 - labels.index(1), labels.index(1)], True
        if set(labels) == set(range(len(labels))):
            ranked = _sorted_as_encoded(classes)
            return [labels.index(ranked.index(name)) for name in classes], True
    raise InputError(
        f"The model's classes are {listed(labels)}, but the target's are {listed(classes)}. "
        f"Check --target, or {WAY_ROUND}."
    )


def _sorted_as_encoded(classes: tuple[str, ...]) -> list[str]:
    """The order in which scikit-learn's LabelEncoder would number the classes."""
    try:
        return sorted(classes, key=float)
    except ValueError:
        return sorted(classes)
