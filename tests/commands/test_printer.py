import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import scores, table

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("command")]
# In a process of its own, since one that has WeasyPrint loaded starts no printer.
PROGRAM = """
import os, sys, reporter
from reporter.commands import printer
{}
reporter.audit("scores.csv", score="p", out=sys.argv[1], jobs=int(sys.argv[2]))
print("weasyprint" in sys.modules)
"""


def printed(jobs, damage=""):
    """Whether the audit's own process printed, and what."""
    scores().to_csv("scores.csv", index=False)
    (scratch := Path("scratch").absolute()).mkdir(exist_ok=True)
    ran = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(damage), f"out{jobs}", str(jobs)],
        env=os.environ | {"TMPDIR": str(scratch), "SOURCE_DATE_EPOCH": "1700000000"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert not ran.stderr and not [*scratch.glob("imbreport-*/"), *scratch.glob("weasyprint*")]
    return ran.stdout.strip() == "True", Path(f"out{jobs}/report.pdf").read_bytes()


def test_another_process_prints_the_same_bytes_and_leaves_no_files():
    here, alone = printed(1)
    assert here and printed(2) == (False, alone)


def test_the_audit_prints_for_itself_if_the_printer_dies():
    dying = """
def start(self, start=printer.Printer.start):
    start(self)
    self.executor.submit(os._exit, 1)
printer.Printer.start = start
"""
    assert printed(2, dying) == printed(1)


def test_no_helper_process_runs_a_file_of_the_working_folder():
    table().to_csv("table.csv", index=False)
    for module in ("signal", "tempfile", "random"):
        Path(f"{module}.py").write_text("open('ran', 'w')")
    words = ["audit", "table.csv", "--jobs=2", "--model=logistic", "--strategies=none", "--quiet"]
    subprocess.run([Path(sys.executable).with_name("imbreport"), *words], check=True)
    assert Path("table-audit/report.pdf").exists() and not Path("ran").exists()
