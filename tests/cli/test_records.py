import json
import re
from pathlib import Path

import joblib
import pytest
from sklearn.linear_model import LogisticRegression

from tests.samples import classes, scores, table
from tests.tasks.test_extremes import FRAME as QUANTITIES
from tests.tasks.test_multilabel import TRUTH

QUICK = ["--jobs", 1, "--strategies", "weights", "--format", "json", "--out", "out"]
TASKS = {
    "binary": (table(), ["--target=y"]),
    "multiclass": (classes(), ["--target=y"]),
    "multilabel": (TRUTH.assign(x=scores(2000, 700).p), ["--target=rock", "--target=jazz"]),
    "regression": (QUANTITIES[["x", "y"]], ["--target=y", "--event=>= 8"]),
}


def edit(change):
    record = json.loads(Path("out/audit.json").read_text())
    change(record)
    Path("out/audit.json").write_text(json.dumps(record))


@pytest.fixture
def audited(command):
    scores().assign(old=scores(seed=1).p).to_csv("data.csv", index=False)
    assert command("audit", "data.csv", "--score=p", "--challenger=old", *QUICK).code == 0


@pytest.mark.parametrize("task", TASKS)
def test_init_gate_verify_and_diff_serve_every_task(command, task):
    frame, options = TASKS[task]
    frame.to_csv("data.csv", index=False)
    assert command("init", "data.csv", *options).code == 0
    settings = Path("audit.toml").read_text()
    assert command("init", "data.csv", *options).code == 2
    # Every commented line of the tables must be valid once switched on.
    head, tables = settings.split("[about]")
    Path("audit.toml").write_text(
        f"{head}[about]" + re.sub(r'(?m)^# (?=\[|[\w"]+ = )', "", tables).replace(">= 0.8", ">= 0.99")
    )
    words = ["audit", "data.csv", "--config=audit.toml", "--model=logistic", "--gate", *QUICK]
    assert command(*words).code == 3
    assert json.loads(Path("out/audit.json").read_text())["task"] == task

    verified = command("verify", "out", "--data=data.csv", "--rerun", "--jobs=1")
    assert verified.code == 0 and "its figures come out again" in verified.out
    command(*words, "--seed=1")
    shown = command("diff", next(Path("out/earlier").iterdir()), "out").out
    assert "seed: not set → 1" in shown and "Data: no change" in shown and "average_precision: " in shown


def test_documents_are_rebuilt_from_the_pdf_alone(command, audited):
    command("render", "out/audit.json")
    Path("data.csv").unlink()
    assert command("render", "out/report.pdf", "--out=again", "--format=html,json").code == 0
    for name in ("report.html", "audit.json"):
        assert Path("again", name).read_bytes() == Path("out", name).read_bytes()


def test_other_data_is_a_mismatch_but_another_name_is_not(command, audited):
    Path("data.csv").rename("renamed.csv")
    result = command("verify", "out", "--data=renamed.csv", "--rerun")
    assert result.code == 0 and "Recall: " in result.out
    Path("renamed.csv").write_text(Path("renamed.csv").read_text().replace("\n0,", "\n1,", 1))
    assert command("verify", "out", "--data=renamed.csv").code == 3


def test_an_edited_figure_shows_on_a_rerun(command, audited):
    edit(lambda record: record["events"][0]["metrics"]["recall"].update(value=0.99))
    assert command("verify", "out", "--data=data.csv").code == 0
    result = command("verify", "out", "--data=data.csv", "--rerun")
    assert result.code == 3 and "events[0].metrics.recall.value: recorded 0.99" in result.out


def test_a_record_supplies_no_path_and_no_trust(command):
    frame = table()
    frame.to_csv("data.csv", index=False)
    joblib.dump(LogisticRegression().fit(frame[["a", "b"]], frame.y), "model.joblib")
    command("audit", "data.csv", "--model=model.joblib", "--trust-model", *QUICK)
    planted = {
        "trust_model": True,
        "save_scores": "taken.csv",
        "out": "taken",
        "train": "data.csv",
        "challenger": ["model.joblib"],
    }
    edit(lambda record: record["provenance"]["settings"].update(planted))
    words = ["verify", "out", "--data=data.csv", "--jobs=1"]

    assert command(*words).out.startswith("PARTLY CHECKED")
    assert command(*words, "--model=model.joblib").out.startswith("MATCH")
    assert "Give that file with --model" in command(*words, "--rerun").err
    assert "--trust-model" in command(*words, "--rerun", "--model=model.joblib").err
    assert command(*words, "--rerun", "--model=model.joblib", "--trust-model").code == 0
    assert command(*words, "--model=data.csv").code == command(*words, "--train=data.csv").code == 3
    assert not list(Path().glob("taken*"))


def test_a_record_that_contradicts_itself_is_called_damaged(command, audited):
    edit(lambda record: record.update(focus=7))
    for words in (["render", "out"], ["verify", "out", "--data=data.csv"], ["diff", "out", "out"]):
        result = command(*words)
        assert result.code == 2 and "damaged" in result.err
