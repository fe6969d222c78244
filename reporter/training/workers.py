"""Running fits on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from reporter.errors import InputError, MachineError
from reporter.settings import Settings

Progress = Callable[[int, int], None]  # fits done, fits planned so far
CONNECT_SECONDS = 4


@dataclass
class Workers:
    jobs: int
    progress: Progress
    done: int = 0
    planned: int = 0

    def run(self, calls: Iterable[Any], count: int) -> Iterator[Any]:
        """The results of `joblib.delayed` calls, in order."""
        import joblib

        self.planned += count
        self.progress(self.done, self.planned)
        try:
            for result in joblib.Parallel(self.jobs, return_as="generator", batch_size=1)(calls):
                self.done += 1
                self.progress(self.done, self.planned)
                yield result
        except BrokenProcessPool as error:
            raise MachineError(
                "A worker process died during a fit, most often for lack of memory. Try again with --jobs 1."
            ) from error


@contextmanager
def open_workers(settings: Settings, progress: Progress) -> Iterator[Workers]:
    with ExitStack() as stack:
        if settings.scheduler:
            import joblib

            stack.enter_context(_connect(settings.scheduler))
            stack.enter_context(joblib.parallel_config("dask"))
        yield Workers(-1 if settings.scheduler else settings.jobs, progress)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with: pip install distributed") from None
    try:
        return Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call]
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answered at {address}. Start one with `dask scheduler`, or leave --scheduler out."
        ) from None
