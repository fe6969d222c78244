"""Fits in other processes, and on a real Dask scheduler and two workers, all on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
import warnings

import pytest
from threadpoolctl import threadpool_info

import reporter
from reporter import MachineError
from reporter.commands.audit import perform
from reporter.evaluation import cases
from reporter.inputs import Dialogue
from reporter.scoring.workers import Workers, open_pool
from reporter.settings import make_settings
from tests.samples import audit_table, classes, figures, table

pytestmark = pytest.mark.slow
OPTIONS = {"target": "y", "model": "boosting", "strategies": "undersample,smote"}


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        words = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        words += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", str(tmp_path / "scheduler.json")]
        return subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        from distributed import Client

        with Client(scheduler_file=str(tmp_path / "scheduler.json"), timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads((tmp_path / "scheduler.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_figures_even_if_a_worker_is_killed(cluster):
    address, workers = cluster

    def kill_one_midway(done, planned):
        if done == 9:
            workers[0].kill()

    result = perform(table(), make_settings(OPTIONS | {"scheduler": address}), Dialogue(kill_one_midway))
    assert workers[0].poll() is not None
    assert figures(result) == figures(audit_table(table(), **OPTIONS))


def test_a_scheduler_that_is_not_there_is_named(command):
    table().to_csv("data.csv", index=False)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = command("audit", "data.csv", "--scheduler", f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    assert result.code == 2 and "No Dask scheduler answered" in result.err


def test_the_last_worker_leaving_is_an_error(cluster, monkeypatch):
    address, workers = cluster
    monkeypatch.setattr("reporter.scoring.cluster.WORKER_SECONDS", 1)

    def kill_all(done, planned):
        for worker in workers if done == 1 else ():
            worker.kill()

    with pytest.raises(MachineError, match="last worker left"):
        perform(table(), make_settings(OPTIONS | {"scheduler": address}), Dialogue(kill_all))


def test_processes_share_the_tasks_and_leave_those_that_cannot_travel():
    class Stranger:
        def __reduce__(self):
            return int, ("fails as it is unpickled",)

    def task(number, baggage=None):
        return lambda data: (data + number, time.sleep(0.05) or os.getpid(), baggage is None)

    with open_pool(make_settings({"jobs": 2})) as pool:
        workers = Workers(pool, lambda done, planned: None)
        pool.starting[0].result()
        for data in (0, 100):
            results = workers.run(
                data, [task(0, threading.Lock()), task(1, Stranger()), *map(task, range(2, 20))]
            )
            numbers, processes, _ = zip(*results, strict=True)
            assert numbers == tuple(range(data, data + 20))
            assert processes[0] == processes[1] == processes[-1] == os.getpid() != processes[2]


@pytest.mark.parametrize("frame", [table(1500, 150), classes((600, 200, 100))], ids=["binary", "classes"])
def test_threads_in_the_evaluation_change_no_figure(frame, monkeypatch):
    monkeypatch.setattr(cases, "THREADED_FROM", 0)
    before = (warnings.filters[:], sys.stdout, threadpool_info())
    alone, threaded = (reporter.audit(frame, jobs=jobs, repeats=1, **OPTIONS) for jobs in (1, 3))
    assert figures(alone) == figures(threaded)
    assert (warnings.filters, sys.stdout) == before[:2]
    assert all(library in threadpool_info() for library in before[2])
