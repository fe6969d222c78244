"""The saved model is the one that was audited, and does on new rows what the report promised."""

import hashlib
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC

import reporter
from reporter.commands.saved_model import model_file, recommended_model
from reporter.inputs import Dialogue
from reporter.models.estimator_rule import risk_step
from reporter.pipeline import run_audit
from reporter.record.measures import Recalibration
from reporter.scoring.strategies import STRATEGIES
from reporter.settings import make_settings
from reporter.stats.rules import recalibrated
from tests.samples import audit_table, classes, table

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("command")]
QUICK = {"target": "y", "model": "logistic", "strategies": "none", "jobs": 1, "format": "json"}
COSTS = {"cost_fn": 10, "cost_fp": 1}
MATRIX = {
    f"k{true}": {f"k{said}": 1 + 29 * (true == 3) for said in range(4) if said != true} for true in range(4)
}


def load(content):
    return skops.io.loads(content, trusted=skops.io.get_untrusted_types(data=content))


def saved(frame, **options):
    """The audit of a CSV file, and its model as another program would load it."""
    frame.to_csv("data.csv", index=False)
    result = reporter.audit("data.csv", save_model="model.skops", **QUICK | options)
    return result, load(Path("model.skops").read_bytes())


def as_read(frame):
    return pd.read_csv(io.StringIO(frame.to_csv(index=False)))


def raw_scores(model, frame):
    return model[:-2].transform(frame)[:, 0]


def mixed(rows=900, seed=0):
    """Every kind of column, each with gaps, and each of some use."""
    rng = np.random.default_rng(seed)
    frame = table(rows, rows // 6, seed=seed)
    y = frame.y.to_numpy()
    words = np.array(list("火災煙水道路木山川雨風雪"))
    frame = frame.assign(
        shop=[f"shop {number}" for number in rng.integers(70, size=rows) // (1 + y)],
        grade=rng.choice(["1", "2", "x"], rows, p=[0.6, 0.39, 0.01]),
        member=rng.random(rows) < 0.3 + 0.3 * y,
        when=pd.Timestamp("1969-06-01") + pd.to_timedelta(rng.integers(20_000, size=rows) + 900 * y, "h"),
        note=["".join(rng.choice(words[3 * (1 - one) :], 30)) for one in y],
        level=np.where(rng.random(rows) < 0.1 + 0.2 * y, -999, rng.normal(size=rows).round(2)),
        count=np.where(rng.random(rows) < 0.1, "?", rng.poisson(20 + 3 * y).astype(str)),
    )
    frame = frame.mask(rng.random(frame.shape) < 0.03).rename(columns={"a": " a"})
    return frame.assign(y=np.where(y, "fraud", "ok"))


@pytest.mark.parametrize("name", ["logistic", "boosting", "forest"])
def test_it_reads_every_kind_of_column_as_pandas_gives_it(name):
    result, model = saved(mixed(), model=name, missing="-999", **COSTS)
    kinds = {column.kind for column in result.record.data.columns if column.role != "identifier"}
    assert kinds == {"number", "category", "boolean", "date", "text"}
    assert result.record.provenance.saved_model.caveats == []

    new = mixed(3000, seed=1)
    new.loc[0, "shop"] = "never seen"
    truth, rows = new.y, as_read(new.drop(columns="y").iloc[:, ::-1].assign(extra=1))
    answers, promised = model.predict(rows), result.record.recommendation.metrics
    for measure, score in (("recall", recall_score), ("precision", precision_score)):
        found = score(truth, answers, pos_label="fraud")
        assert promised[measure].low - 0.05 < found < promised[measure].high + 0.05
    risk = model.predict_proba(rows)[:, list(model.classes_).index("fraud")]
    assert risk.mean() == pytest.approx(1 / 6, abs=0.03)
    # Alone in a file, a row has other types: a grade is a whole number, and a gap is a float.
    alone = [raw_scores(model, as_read(new.iloc[[row]]))[0] for row in range(12)]
    assert alone == pytest.approx(raw_scores(model, rows)[:12])


def test_a_screened_model_needs_nothing_of_imbreport():
    def wide(rows, seed):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 400))).add_prefix("n")
        return noise.join(table(rows, rows // 3, seed=seed))

    result, model = saved(wide(240, 0), model="boosting", repeats=1, skip="drivers,stress")
    assert result.record.validation.screened == 100
    assert not [name for name in skops.io.get_untrusted_types(file="model.skops") if "reporter" in name]
    new, promised = wide(2000, 1), result.record.event.metrics["roc_auc"]
    assert promised.low < roc_auc_score(new.y, raw_scores(model, as_read(new))) < promised.high + 0.05


def test_it_is_the_library_s_model_with_the_rows_weights():
    frame = table(3000, 400).drop(columns="kind")
    frame["w"] = np.where(frame.y, 1.0, 30.0)
    result, model = saved(frame, weight="w", **COSTS)
    features = frame[["a", "b", "c"]]
    scaled = (features - features.mean()) / features.std(ddof=0)
    oracle = (
        LogisticRegression(tol=1e-9)
        .fit(scaled, frame.y, frame.w / frame.w.mean())
        .predict_proba(scaled)[:, 1]
    )
    assert raw_scores(model, frame) == pytest.approx(oracle, abs=1e-3)
    flagged = raw_scores(model, frame) >= result.record.recommendation.threshold
    assert flagged.sum() > 0 and (model.predict(frame) == flagged).all()


@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "none"])
@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_each_strategy_is_trained_as_it_was_tested(task, strategy):
    def rows(seed):
        if task == "multiclass":
            return classes((900, 200, 100), seed=seed)
        return table(1500, 150, seed=seed).assign(z=lambda frame: frame.c + frame.y > 1.8)

    target = ["y", "z"] if task == "multilabel" else ["y"]
    settings = make_settings(QUICK | {"target": target, "strategies": strategy, "ratios": 1, "folds": 3})
    record, experiment = run_audit(rows(0), settings, Dialogue())
    ((run,), labels) = experiment.cv.runs[strategy], [event.label for event in record.events]
    advice = {
        "strategy": strategy,
        "ratio": run.ratio,
        "refitted": True,
        "thresholds": dict.fromkeys(labels, 0.5),
    }
    advice["rule"] = "class-thresholds" if task == "multiclass" else "threshold"
    record = record.model_copy(update={"recommendation": record.recommendation.model_copy(update=advice)})
    answers = load(model_file(recommended_model(experiment, record, settings), "")[0]).predict(rows(1))
    flagged = answers[:, None] == labels if task == "multiclass" else answers.reshape(len(answers), -1) == 1
    tested, plain = (one.repeats[0].flagged.mean(axis=1) for one in (run, *experiment.cv.runs["none"]))
    assert flagged.mean(axis=0) == pytest.approx(tested, abs=0.04)
    assert np.abs(flagged.mean(axis=0) - tested).sum() < np.abs(flagged.mean(axis=0) - plain).sum()


def test_it_loads_without_imbreport_and_is_audited_and_verified_without_trust(command):
    mixed().to_csv("data.csv", index=False)
    mixed(seed=1).to_csv("new.csv", index=False)
    quick = ["--target=y", "--jobs=1", "--format=json", "--strategies=none", "--missing=-999"]
    for _ in range(2):  # over its own earlier file
        assert command("audit", "data.csv", "--model=boosting", "--save-model=m.skops", *quick).code == 0
    program = (
        "import sys; sys.modules['reporter'] = None; import pandas as pd, skops.io as sio;"
        "model = sio.load('m.skops', trusted=sio.get_untrusted_types(file='m.skops'));"
        "print((model.predict(pd.read_csv('new.csv')) == 'fraud').sum())"
    )
    alerts = int(subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout)
    again = reporter.audit("new.csv", **QUICK | {"model": "m.skops", "held_out": True})
    assert again.record.events[0].confusion.alerts == alerts and again.record.subject.kind == "model"
    assert (
        hashlib.sha256(Path("m.skops").read_bytes()).hexdigest() in Path("data-audit/audit.json").read_text()
    )
    words = ["verify", "data-audit", "--data=data.csv", "--saved-model"]
    assert (command(*words, "m.skops").code, command(*words, "new.csv").code) == (0, 3)
    assert "the audit reads" in command("audit", "new.csv", "--model=m.skops", "--save-model=m.skops").err


def own_models():
    import catboost
    import lightgbm
    import xgboost

    def typed(frame):
        return frame[["a", "b", "kind"]].astype({"kind": "category"})

    def numbers(frame):
        return frame[["a", "b", "c"]]

    def whole(frame):
        return frame.drop(columns="y")

    encode = make_column_transformer((OneHotEncoder(), ["kind"]), ("passthrough", ["a", "b"]))
    quiet, silent = {"verbose": -1, "n_jobs": 1}, {"verbose": 0, "allow_writing_files": False}
    binary, logistic = quiet | {"objective": "binary"}, {"objective": "binary:logistic"}
    return {
        "pipeline": (make_pipeline(encode, LogisticRegression()).fit, whole),
        "forest on arrays": (RandomForestClassifier(10, random_state=0).fit, lambda f: numbers(f).to_numpy()),
        "margins": (LinearSVC().fit, numbers),
        "dummies": (LogisticRegression().fit, lambda f: pd.get_dummies(whole(f))),
        "lightgbm": (lightgbm.LGBMClassifier(n_estimators=9, **quiet).fit, typed),
        "xgboost": (xgboost.XGBClassifier(n_estimators=9, enable_categorical=True, n_jobs=1).fit, typed),
        "catboost": (catboost.CatBoostClassifier(9, cat_features=["kind"], **silent).fit, whole),
        "lightgbm booster": (lambda X, y: lightgbm.train(binary, lightgbm.Dataset(X, y), 9), typed),
        "xgboost booster": (lambda X, y: xgboost.train(logistic, xgboost.DMatrix(X, y), 9), numbers),
    }  # fmt: skip


@pytest.mark.parametrize(
    "name",
    [
        "pipeline",
        "forest on arrays",
        "margins",
        "dummies",
        "lightgbm",
        "xgboost",
        "catboost",
        "lightgbm booster",
        "xgboost booster",
    ],
)
def test_the_user_s_own_model_gets_the_advised_rule_and_the_file_s_labels(name):
    train, prepare = own_models()[name]
    old, new = table(), table(2000, 250, seed=1).assign(y=lambda frame: np.where(frame.y, "yes", "no"))
    options = {
        "held_out": True,
        "cost_fn": 20,
        "cost_fp": 1,
        "drop": ["kind"] * ("arrays" in name),
        "folds": 2,
    }
    result, model = saved(new, model=train(prepare(old), old.y), **options)
    flagged, counts = (
        model.predict(as_read(new.drop(columns="y"))) == "yes",
        result.record.recommendation.confusion,
    )
    assert (flagged.sum(), flagged[new.y == "yes"].sum()) == (counts.alerts, counts.tp)
    assert counts.alerts > result.record.events[0].confusion.alerts
    again = reporter.audit("data.csv", **QUICK | {"model": "model.skops", "held_out": True})
    assert again.record.events[0].confusion == counts


def test_a_model_of_text_alone():
    old, new = (mixed(seed=seed)[["note", "y"]] for seed in (0, 1))
    words = make_pipeline(TfidfVectorizer(analyzer="char"), LogisticRegression()).fit(
        old.note.fillna(""), old.y
    )
    result, model = saved(new, model=words, held_out=True, **COSTS)
    assert (model.predict(as_read(new)) == "fraud").sum() == result.record.recommendation.confusion.alerts


@pytest.mark.parametrize("event", [">= 2", "<= -2"])
@pytest.mark.parametrize("own", [True, False])
def test_a_numeric_target_is_answered_with_whether_it_is_extreme(own, event):
    frame = table().assign(y=lambda f: f.a - f.b + f.c / 2).drop(columns="kind")
    options = (
        {"model": LinearRegression().fit(frame[["a", "b"]], frame.y), "held_out": True}
        if own
        else {"drop": "c"}
    )
    result, model = saved(frame, event=event, **COSTS | options)
    answers, counts = model.predict(frame), result.record.recommendation.confusion
    found = (answers.sum(), answers[frame.eval(f"y {event}")].sum())
    assert answers.dtype == bool and found == pytest.approx((counts.alerts, counts.tp), rel=0 if own else 0.1)


@pytest.mark.parametrize("options", [{}, {"positive": "k3", **COSTS}, {"cost_matrix": MATRIX}])
@pytest.mark.parametrize("kind", [LogisticRegression, LinearSVC])
def test_several_classes(kind, options):
    old, new = classes(), classes((1200, 600, 160, 60), seed=1)
    result, model = saved(new, model=kind().fit(old.drop(columns="y"), old.y), held_out=True, **options)
    answers, advice = model.predict(new), result.record.recommendation
    if "positive" in options:
        assert set(answers) == {"k3", "other"} and (answers == "k3").sum() == advice.confusion.alerts
    else:
        assert recall_score(new.y, answers, average="macro") == pytest.approx(
            advice.metrics["macro_recall"].value, abs=0.03
        )


@pytest.mark.parametrize(
    "kind", [lambda: RandomForestClassifier(20, random_state=0), lambda: OneVsRestClassifier(LinearSVC())]
)
def test_one_model_of_several_labels(kind):
    old, new = (table(seed=seed).assign(z=lambda f: (f.c + f.y / 2 > 1.2).astype(int)) for seed in (0, 1))
    own = kind().fit(old[["a", "b", "c"]], old[["y", "z"]])
    result, model = saved(new, model=own, target=["y", "z"], held_out=True, **COSTS)
    assert result.record.recommendation.rule == "threshold"
    assert model.predict(new).sum(axis=0).tolist() == [
        event.suggested.alerts for event in result.record.events
    ]


def test_cells_that_only_the_audit_can_tidy_are_named():
    frame = table()
    with pytest.warns(UserWarning, match="does not read 'a' as the audit did"):
        result, model = saved(frame.assign(a=[f"${value + 9:.2f}" for value in frame.a]))
    assert result.record.provenance.saved_model.untidy_columns == ["a"]
    with pytest.raises(ValueError, match="could not convert"):
        model.predict(pd.read_csv("data.csv"))
    assert recall_score(frame.y, model.predict(frame.assign(a=frame.a + 9))) > 0.3


def test_from_python_the_result_gives_the_model():
    result = audit_table(table(), **COSTS)
    assert result.model is result.model and not list(Path().iterdir())
    assert result.model.predict(table()).sum() == pytest.approx(
        result.record.recommendation.confusion.alerts, rel=0.1
    )


def test_what_cannot_be_saved_is_refused_with_the_remedy_and_nothing_is_written():
    frame = table().drop(columns="kind")
    by_hand = make_pipeline(FunctionTransformer(lambda rows: rows * 2), LogisticRegression())
    by_hand.fit(frame[["a", "b"]], frame.y)
    for rows, options, message in (
        (frame, {"model": None, "score": "a"}, "no model to save"),
        (frame, {"model": by_hand, "held_out": True}, "apply the report's rule"),
        (table(300, 5), {}, "recommends no model"),
    ):
        with pytest.raises(reporter.InputError, match=message):
            reporter.audit(rows, save_model="model.skops", out="out", **QUICK | options)
    assert not list(Path().iterdir())


def test_a_retrained_copy_of_the_user_s_pipeline_is_the_library_s():
    frame = table().assign(y=lambda rows: np.where(rows.y, "yes", "no"))
    rows = frame.drop(columns="y")

    def pipeline(**options):
        encode = make_column_transformer((OneHotEncoder(), ["kind"]), ("passthrough", ["a", "b"]))
        return make_pipeline(encode, LogisticRegression(**options)).fit(rows, frame.y)

    settings = make_settings(QUICK | {"model": pipeline(), "strategies": "weights", **COSTS})
    record, experiment = run_audit(frame, settings, Dialogue())
    advice = record.recommendation.model_copy(update={"strategy": "weights", "refitted": True})
    record = record.model_copy(update={"recommendation": advice})
    model = load(model_file(recommended_model(experiment, record, settings), "")[0])
    oracle = pipeline(class_weight="balanced").predict_proba(rows)[:, 1]
    assert raw_scores(model, rows) == pytest.approx(oracle, abs=1e-6)
    assert model.predict_proba(rows)[:, 1].mean() == pytest.approx(0.125, abs=0.01)  # recalibrated


def test_a_model_that_only_decides_is_kept_as_it_is():
    frame = table()
    voters = VotingClassifier([("one", LogisticRegression())]).fit(frame[["a", "b"]], frame.y)
    with pytest.warns(UserWarning, match="its own labels"):
        _, model = saved(frame.assign(y=np.where(frame.y, "yes", "no")), model=voters, held_out=True)
    assert (model.predict(frame) == voters.predict(frame[["a", "b"]])).all()


def test_categories_alone_and_one_class_against_the_rest():
    frame, fresh = (
        one.drop(columns="y").round().clip(-1, 2).map("level {:.0f}".format).assign(y=one.y)
        for one in (classes(), classes((6000, 3000, 800, 300), seed=1))
    )
    result, model = saved(frame, model="boosting", positive="k2", **COSTS)
    flagged = model.predict(as_read(fresh)) == "k2"
    promised = result.record.recommendation.metrics
    assert promised["recall"].low < flagged[fresh.y == "k2"].mean() < promised["recall"].high
    assert promised["precision"].low < (fresh.y == "k2")[flagged].mean() < promised["precision"].high


def test_the_steps_of_a_recalibration_are_the_audit_s_curves():
    curves = [
        Recalibration(scale=scale, scores=[0.001, 0.2, 0.9], log_odds=[-5, 1, 0.5])
        for scale in ("logit", "log", "linear")
    ]
    scores = np.linspace(0, 1, 201)
    expected = np.column_stack([recalibrated(scores, **dict(curve)) for curve in curves])
    assert risk_step(curves).transform(np.tile(scores[:, None], 3)) == pytest.approx(expected)
