"""Talking to the person at the terminal. Their own words are never read as markup."""

from __future__ import annotations

import re
import shutil
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, TextIO

import typer

if TYPE_CHECKING:
    from reporter.dataset.guess import AmbiguousTarget
    from reporter.inputs import Dialogue

CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def show(text: str, stream: TextIO | None = None) -> None:
    """Wrapped for a person, and in whole lines for a pipe."""
    stream = stream or sys.stdout
    width = min(shutil.get_terminal_size().columns, 100)
    for line in CONTROL.sub(" ", text).split("\n"):
        if stream.isatty():
            indent = " " * (len(line) - len(line.lstrip()) + 2) if line.startswith(" ") else ""
            line = textwrap.fill(
                line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
            )
        encoding = stream.encoding or "utf-8"
        print(line.encode(encoding, "replace").decode(encoding), file=stream)


def complain(text: str) -> None:
    show(text, sys.stderr)


def _ask_target(doubt: AmbiguousTarget) -> str:
    complain("Which column is the target?")
    for number, candidate in enumerate(doubt.candidates, 1):
        complain(f"  {number}. {candidate}")
    names = {str(number): candidate.name for number, candidate in enumerate(doubt.candidates, 1)}
    try:
        answer = str(typer.prompt("Its number or name", err=True)).strip()
    except typer.Abort:
        raise doubt from None
    return names.get(answer, answer)


def _ask_trust(reason: str) -> bool:
    complain(reason)
    return typer.confirm("Do you trust its author, and want to load it?", default=False, err=True)


@contextmanager
def dialogue(quiet: bool = False) -> Iterator[Dialogue]:
    """A progress bar from the first fit on, and questions only where someone can answer."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    from reporter.inputs import Dialogue

    bar = Progress(
        "Fitting", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), console=Console(stderr=True)
    )

    def progress(done: int, planned: int) -> None:
        if planned and not quiet:
            if not bar.tasks:
                bar.add_task("fits")
                bar.start()
            bar.update(bar.task_ids[0], completed=done, total=planned)

    at_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    try:
        user = Dialogue(progress, _ask_target, _ask_trust) if at_terminal else Dialogue(progress)
        yield replace(user, may_want_model=False)
    finally:
        if bar.tasks:
            bar.stop()
