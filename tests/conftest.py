import os
import shutil
from collections import namedtuple
from pathlib import Path

import pytest
from hypothesis import settings

from reporter.cli import run

Outcome = namedtuple("Outcome", "code out err")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not part of the repository."""
    folder = os.environ.get("IMBREPORT_TEST_DATA")
    if not folder:
        pytest.skip("IMBREPORT_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs `imbreport` in an empty folder, and returns its exit code and output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("IMBREPORT_DEBUG", raising=False)

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            run([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def program():
    """Finds a program that CI must have, and that a developer may lack."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find
