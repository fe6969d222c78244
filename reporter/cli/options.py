"""How options appear in the help. Their rules and defaults live in `reporter.settings`."""

from functools import partial
from typing import Any

import typer


def _option(panel: str, metavar: str | None, help: str, *names: str) -> Any:
    return typer.Option(None, *names, metavar=metavar, help=help, rich_help_panel=panel, show_default=False)


data = partial(_option, "Data")
reading = partial(_option, "Reading the file")
model = partial(_option, "Model")
decision = partial(_option, "Decision")
study = partial(_option, "Study")
output = partial(_option, "Output")


def given(parameters: dict[str, Any], *not_settings: str) -> dict[str, Any]:
    """The options that were typed, so that the rest can come from the settings file."""
    return {
        name: value
        for name, value in parameters.items()
        if name not in not_settings and value not in (None, (), [])
    }
