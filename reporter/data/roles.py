"""What each column is for."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reporter.data.guess import AmbiguousTarget, guess_target
from reporter.data.identifiers import is_identifier
from reporter.data.table import Column, Table
from reporter.errors import InputError
from reporter.record.data import Role
from reporter.settings import Settings

AskTarget = Callable[[AmbiguousTarget], str]


@dataclass(frozen=True, eq=False)
class Roles:
    """The columns that options name."""

    table: Table
    named: dict[str, tuple[Column, ...]]  # by option
    of: dict[str, Role]  # by column

    def one(self, option: str) -> Column | None:
        return next(iter(self.named[option]), None)

    @property
    def free(self) -> list[Column]:
        return [column for column in self.table.columns if column.name not in self.of]


class ColumnName(str):
    """A name that is never taken for a path."""


def is_column(challenger: object, table: Table) -> bool:
    """Whether a challenger is a column of scores, rather than a model."""
    if isinstance(challenger, ColumnName):
        return True
    return isinstance(challenger, str) and (
        table.get(challenger) is not None or not Path(challenger).exists()
    )


def assign_roles(table: Table, settings: Settings) -> Roles:
    wanted: list[tuple[str, Role | None, Collection[object]]] = [
        ("--drop", "dropped", settings.drop),
        ("--cost-fn", "cost", [settings.cost_fn]),
        ("--cost-fp", "cost", [settings.cost_fp]),
        ("--per", "query", [settings.per]),
        ("--weight", "weight", [settings.weight]),
        ("--time", "time", [settings.time]),
        ("--group", "group", [settings.group]),
        ("--challenger", "challenger", [name for name in settings.challenger if is_column(name, table)]),
        ("--prediction", "prediction", settings.prediction),
        ("--score", "score", settings.score),
        ("--by", None, settings.by),
        ("--target", "target", settings.target),
    ]
    named: dict[str, tuple[Column, ...]] = {}
    of: dict[str, Role] = {}
    for option, role, names in wanted:
        named[option] = tuple(
            dict.fromkeys(table.find(name, option) for name in names if isinstance(name, str))
        )
        of |= {column.name: role for column in named[option] if role}
    for option, columns in named.items():
        both = set(columns) & set(named["--target"])
        # The amount at stake may well be the numeric target itself.
        if both and option != "--target" and not (settings.event and option.startswith("--cost")):
            raise InputError(
                f"{both.pop().name!r} is both the target and {option}. Give {option} another column."
            )
    return Roles(table, named, of)


def settle_target(
    table: Table, settings: Settings, features: Collection[str], ask: AskTarget | None
) -> Settings:
    """The settings with a target: the one given, else the one that the file points to."""
    if settings.target:
        return settings
    if settings.event is not None:
        raise InputError("--event needs --target: which numeric column is it about?")
    roles = assign_roles(table, settings)
    inputs = {column.name for name in features if (column := table.get(name))}
    try:
        name = _guess(table, {*roles.of, *(column.name for column in roles.named["--by"])}, inputs)
    except AmbiguousTarget as doubt:
        if ask is None:
            raise
        name = ask(doubt)
    return settings.model_copy(update={"target": (name,)})


def _guess(table: Table, taken: set[str], inputs: set[str]) -> str:
    """A model's inputs are not its target, but setting them aside can leave a mere feature at an end."""
    try:
        return guess_target(table, taken | inputs).name
    except AmbiguousTarget:
        with suppress(AmbiguousTarget):
            if inputs and (name := guess_target(table, taken).name) not in inputs:
                return name
        raise


def why_no_feature(column: Column) -> Role | None:
    """Why a reference model leaves this column out, if it does."""
    known = column.values.dropna()
    if known.empty:
        return "empty"
    # One value among blanks is an indicator, not a constant.
    if not column.missing and (known == known.iloc[0]).all():
        return "constant"
    return "identifier" if is_identifier(column) else None
