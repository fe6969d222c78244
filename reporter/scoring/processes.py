"""A pool of loky's processes, which map the data from a private file rather than copy it."""

import gc
import os
import pickle
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from reporter.errors import MachineError

MOST_JOBS = 16  # by default: an audit has too few fits to repay starting more
IDLE_SECONDS = 30  # after which a worker ends, even if its parent was killed
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
SAFE_PATH = "PYTHONSAFEPATH"
PRELOADED = ("reporter.scoring.cross_validation", "reporter.models.reference", "lightgbm")


@dataclass(frozen=True)
class Processes:
    executor: Executor | None = None
    starting: Sequence[Future[None]] = ()  # one for each process

    @contextmanager
    def submit(
        self, data: Any, tasks: Sequence[Callable[[Any], Any]]
    ) -> Iterator[tuple[list[Future[Any]], Callable[[int], object]]]:
        if self.executor is None:
            yield [Future() for _ in tasks], lambda place: None
            return
        import joblib

        with tempfile.TemporaryDirectory(prefix="imbreport-", ignore_cleanup_errors=True) as folder:
            try:
                joblib.dump(data, path := Path(folder, "data"))
                # loky cannot cancel what it has queued, so a task runs only while its ticket exists.
                tickets, futures = [Path(folder, str(place)) for place in range(len(tasks))], []
                for ticket, task in zip(tickets, tasks, strict=True):
                    ticket.touch()
                    futures.append(self.executor.submit(_perform, path, ticket, _AsBytes(task)))
            except OSError as error:
                raise MachineError(
                    f"Could not share the data through {Path(folder).parent}: {error.strerror}. "
                    "Free some space, set TMPDIR, or use --jobs 1."
                ) from error
            except BrokenExecutor as error:
                raise _died() from error
            yield futures, lambda place: tickets[place].unlink(missing_ok=True)

    def capacity(self) -> int:
        return sum(future.done() for future in self.starting)

    def check(self, future: Future[Any]) -> None:
        if future.done() and isinstance(future.exception(), BrokenExecutor):
            raise _died() from future.exception()


def count_jobs(jobs: int) -> int:
    """A negative number asks for all cores."""
    return min(import_module("loky").cpu_count(), MOST_JOBS) if jobs < 0 else jobs


@contextmanager
def start_processes(
    count: int, preloaded: Sequence[str] = PRELOADED, environment: Mapping[str, str] = ONE_THREAD
) -> Iterator[Processes]:
    if not count:
        yield Processes()
        return
    import loky
    from loky.backend.context import LokyContext

    earlier = set(threading.enumerate())
    with _safe_path():
        # The context is named, since joblib makes its own copy of loky the default, which loads NumPy.
        executor = loky.ProcessPoolExecutor(
            count, context=LokyContext(), timeout=IDLE_SECONDS, env={**environment, SAFE_PATH: "1"}
        )
    try:
        with _safe_path():
            starting = [executor.submit(_warm_up, preloaded) for _ in range(count)]
        yield Processes(executor, starting)
    finally:
        executor.shutdown(kill_workers=True)
        # loky's own thread releases the pool's semaphores as it ends, and must not be cut off by the exit.
        for thread in set(threading.enumerate()) - earlier:
            if thread.name == "QueueFeederThread":
                thread.join(timeout=1)


@contextmanager
def _safe_path() -> Iterator[None]:
    """loky's own helper processes inherit this, and would else import the working folder's `signal.py`."""
    before, os.environ[SAFE_PATH] = os.environ.get(SAFE_PATH), "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(SAFE_PATH, None)
        else:
            os.environ[SAFE_PATH] = before


@dataclass(frozen=True)
class _AsBytes:
    """A task that cannot be pickled, or unpickled, then fails by itself and does not break the pool."""

    task: object

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return bytes, (import_module("cloudpickle").dumps(self.task),)


def _died() -> MachineError:
    return MachineError(
        "A worker process died during a fit, most often for lack of memory. Try again with --jobs 1."
    )


def _warm_up(preloaded: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent ends its workers
    gc.set_threshold(200_000)  # imports make lasting objects, which the collector would keep rescanning
    for module in preloaded:
        with suppress(ImportError, OSError):  # the audit itself finds out what it can do without
            import_module(module)
    gc.freeze()  # loky collects after a task, about once a second


@lru_cache(maxsize=1)
def _load(path: Path) -> Any:
    import joblib

    return joblib.load(path, mmap_mode="r")


def _perform(path: Path, ticket: Path, task: Any) -> Any:
    if not ticket.exists():
        raise CancelledError
    return pickle.loads(task)(_load(path))
