"""The commands. Heavy imports wait inside them, so that help and typos are answered at once."""

import gc
import os
import signal
import sys
from contextlib import suppress

import typer

from reporter.cli import audit, monitor, records, sign
from reporter.cli.console import complain
from reporter.commands.stopping import SIGNALS, stoppable
from reporter.errors import InputError, MachineError

app = typer.Typer(
    help="Audit a classifier on imbalanced data, and write a report that a reviewer can sign.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command(epilog=audit.EXAMPLES)(audit.audit)
app.command(epilog=monitor.EXAMPLES)(monitor.monitor)
for command in (records.init, records.render, sign.sign, records.verify, records.diff):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"imbreport {version('imbreport')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


def run(arguments: list[str]) -> None:
    """Run a command. It ends in `SystemExit`, with one message rather than a traceback."""
    try:
        with stoppable():
            app(arguments, prog_name="imbreport")
    except SystemExit as end:
        if end.code in [128 + number for number in SIGNALS]:
            with suppress(OSError):  # the terminal may have gone
                complain("Stopped.")
        raise
    except Exception as error:
        if os.environ.get("IMBREPORT_DEBUG"):
            raise
        if isinstance(error, InputError | MachineError):
            complain(f"Error: {error}")
        elif isinstance(error, MemoryError):
            complain(
                "Error: The machine ran out of memory. Try --jobs 1, fewer --strategies, or a larger machine."
            )
        else:
            complain(
                f"Error: imbreport failed ({type(error).__name__}: {error}). "
                "Set IMBREPORT_DEBUG=1 to see where."
            )
        sys.exit(2 if isinstance(error, InputError) else 1)


def main() -> None:
    # Imports and page layout make millions of lasting objects, which the collector would keep rescanning.
    gc.set_threshold(200_000)
    # OpenBLAS's idle threads would otherwise spin, on the core that a worker or the printer needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "8")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so that Ctrl-C stops a run as any other signal does
    try:
        run(sys.argv[1:])
    finally:
        for number in SIGNALS:  # too late: the exit code must tell whether anything was written
            signal.signal(number, signal.SIG_IGN)
        gc.freeze()  # nor need those objects be scanned on the way out
