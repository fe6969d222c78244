"""A process that prints the PDF. It loads WeasyPrint and the fonts while this one works out the figures."""

import ctypes.util
import gc
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from reporter.render.typesetting import warm_up
from reporter.scoring.processes import count_jobs, start_processes

PRELOADED = ("weasyprint", "reporter.render.printing")


class PrinterFailed(Exception):
    """The audit's own process then prints, and so meets and reports whatever is wrong."""


@dataclass
class Printer:
    styles: Callable[[], str]
    cleanup: ExitStack
    executor: Executor | None = None

    def start(self) -> None:
        if self.executor is not None:
            return
        with suppress(PrinterFailed), _failing():
            # It ends by a kill, which leaves WeasyPrint no time to remove its copies of the fonts.
            scratch = tempfile.TemporaryDirectory(prefix="imbreport-", ignore_cleanup_errors=True)
            home = {"TMPDIR": self.cleanup.enter_context(scratch)}
            self.executor = self.cleanup.enter_context(start_processes(1, PRELOADED, home)).executor
            self.run(gc.disable)  # it prints one document
            self.run(warm_up, self.styles())

    def run(self, function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
        if self.executor is None:
            raise PrinterFailed
        with _failing():
            return _failing()(self.executor.submit(function, *arguments).result)


@contextmanager
def _failing() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise PrinterFailed from error


@contextmanager
def open_printer(jobs: int, styles: Callable[[], str]) -> Iterator[Printer | None]:
    """None where it would save nothing, or where Pango may be missing, which the user must hear at once."""
    wasted = "weasyprint" in sys.modules or count_jobs(jobs) == 1
    with ExitStack() as cleanup:
        yield None if wasted or not ctypes.util.find_library("pango-1.0") else Printer(styles, cleanup)
