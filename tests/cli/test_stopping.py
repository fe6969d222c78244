"""An audit that is cut short leaves no trace, and the earlier report stands."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.samples import table


def busy_worker(parent):
    for _ in range(600):
        for child in parent.children():
            with contextlib.suppress(psutil.NoSuchProcess):  # finding a library starts brief children
                if any("imbreport-" in region.path for region in child.memory_maps()):
                    return child
        time.sleep(0.1)
    pytest.fail("no worker took a fit")


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker by its memory maps")
@pytest.mark.parametrize(
    ("how", "code", "message"),
    [("ctrl-c", 130, "Stopped"), ("terminate", 143, "Stopped"), ("kill a worker", 1, "worker process died")],
)
def test_stopping(tmp_path, how, code, message):
    table(20_000, 2000).to_csv(tmp_path / "data.csv", index=False)
    for folder in ("out", "scratch"):
        (tmp_path / folder).mkdir()
    (tmp_path / "out" / "audit.json").write_text("earlier")
    words = [
        sys.executable,
        "-m",
        "reporter",
        "audit",
        "data.csv",
        "--out=out",
        "--jobs=2",
        "--model=boosting",
        "--repeats=20",
    ]
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch"), "IMBREPORT_DEBUG": ""}
    with psutil.Popen(
        words, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        worker, family = busy_worker(run), run.children(recursive=True)
        {
            "ctrl-c": lambda: os.killpg(run.pid, signal.SIGINT),
            "terminate": run.terminate,
            "kill a worker": worker.kill,
        }[how]()
        errors = run.communicate(timeout=60)[1]
    assert (
        run.returncode == code and message in errors and "Traceback" not in errors and "Warning" not in errors
    )
    assert [
        one for one in psutil.wait_procs(family, timeout=3)[1] if one.status() != psutil.STATUS_ZOMBIE
    ] == []
    assert [(path.name, path.read_text()) for path in (tmp_path / "out").iterdir()] == [
        ("audit.json", "earlier")
    ]
    assert not list((tmp_path / "scratch").glob("imbreport-*"))
