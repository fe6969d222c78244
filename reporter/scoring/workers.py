"""Running fits through `concurrent.futures`, on this machine's cores or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from reporter.scoring.cluster import open_cluster
from reporter.scoring.processes import count_jobs, start_processes
from reporter.settings import Settings

Progress = Callable[[int, int], None]  # fits done, fits planned so far
Job = Callable[[Any], Any]  # given the data that all tasks share
Started = tuple[list[Future[Any]], Callable[[int], object]]  # and the way to withdraw a task, by its place
PATIENCE_SECONDS = 5


class Pool(Protocol):
    def submit(self, data: Any, tasks: Sequence[Job]) -> AbstractContextManager[Started]:
        """Start the tasks in order. The data travels to a worker once, not with each task."""

    def capacity(self) -> float:
        """How many of the tasks that are left to leave to the pool."""

    def check(self, future: Future[Any]) -> None:
        """Raise `MachineError` if the pool is the reason that a task has no result."""


@dataclass
class Workers:
    pool: Pool
    progress: Progress
    done: int = 0
    planned: int = 0

    def run(self, data: Any, tasks: Sequence[Job]) -> list[Any]:
        """Each task's result, in order.

        The pool works from the first task on. This process has everything loaded already, so it works from
        the last task back until they meet, and also takes any task whose model could not travel.
        """
        self.planned += len(tasks)
        self.progress(self.done, self.planned)
        if not tasks:
            return []
        left, results = deque(range(len(tasks))), [None] * len(tasks)
        with self.pool.submit(data, tasks) as (futures, withdraw):
            while left:
                if futures[left[0]].done() or len(left) <= self.pool.capacity():
                    index = left.popleft()
                    while wait([futures[index]], PATIENCE_SECONDS).not_done:
                        self.pool.check(futures[index])
                else:
                    index = left.pop()
                self.pool.check(future := futures[index])
                if future.done() and not future.exception():
                    results[index] = future.result()
                else:
                    withdraw(index)
                    results[index] = tasks[index](data)
                self.done += 1
                self.progress(self.done, self.planned)
        return results


@contextmanager
def head_start(settings: Settings) -> Iterator[AbstractContextManager[Pool] | None]:
    """Local workers for `run_audit` to take over, started before this process loads its own libraries."""
    if settings.scheduler:
        yield None
        return
    with ExitStack() as running:
        pool = running.enter_context(open_pool(settings))

        @contextmanager
        def taken_over() -> Iterator[Pool]:
            with running:
                yield pool

        yield taken_over()


def open_pool(settings: Settings) -> AbstractContextManager[Pool]:
    """Workers start at once, so that they load their libraries while the file is read."""
    if settings.has_scores:
        return start_processes(0)
    if settings.scheduler:
        return open_cluster(settings.scheduler)
    return start_processes(count_jobs(settings.jobs) - 1)  # this process works too
