"""XGBoost, LightGBM and CatBoost in their own formats, which hold data only."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from typing import Any

from reporter.models.boosters import from_lightgbm, from_xgboost, read_catboost
from reporter.models.estimators import from_object
from reporter.models.fitted import FittedModel, not_a_classifier
from reporter.models.loaders.loader import Loader, ModelFile, Trust, damaged, require

_PATIENCE = 120  # seconds, and one more for each megabyte; a tree with a loop in it never answers

# Each reads the model from `content`, or from `path`, and scores one row. Hiding the libraries
# that XGBoost and LightGBM can do without saves a second of imports.
_PRELUDE = "import sys; path = sys.argv[1]; content = sys.stdin.buffer.read()\n"
_LEAN = "sys.modules.update(sklearn=None, pandas=None, matplotlib=None, pyarrow=None); import numpy\n"
_TRIALS = {
    "xgboost": _LEAN + "import xgboost; b = xgboost.Booster(model_file=bytearray(content))\n"
    "b.predict(xgboost.DMatrix(numpy.full((1, b.num_features()), numpy.nan)), validate_features=False)",
    "lightgbm": _LEAN + "import lightgbm; b = lightgbm.Booster(model_str=content.decode())\n"
    "b.predict(numpy.zeros((1, b.num_feature())))",
    "catboost": "import catboost\n"
    "catboost.CatBoost().load_model(path, format='cbm' if content.startswith(b'CBM1') else 'json')",
}


def _import_after_trial(library: str, file: ModelFile, loader: Loader) -> Any:
    """Try the file in another process first: on a damaged one these libraries abort rather than raise."""
    command = [sys.executable, "-P", "-c", _PRELUDE + _TRIALS[library], str(file.path)]
    paths = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env=paths) as trial:
        try:
            module = require(library, file.path)
            with suppress(subprocess.TimeoutExpired):
                trial.communicate(file.content, timeout=_PATIENCE + len(file.content) / 1e6)
        finally:
            trial.kill()
    if trial.returncode != 0:
        raise damaged(file.path, loader.format, f"{library} {module.__version__} rejects it")
    return module


def _is_xgboost(content: bytes) -> bool:
    return bool(re.match(rb'\s*\{\s*"(learner|version|Config)"|\{.{2,9}learner|binf', content, re.DOTALL))


def _load_xgboost(file: ModelFile, trust: Trust) -> FittedModel:
    xgboost = _import_after_trial("xgboost", file, XGBOOST)
    booster = xgboost.Booster(model_file=bytearray(file.content))
    saved_by = json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")
    if saved_by is None:
        return from_xgboost(booster)
    if saved_by not in ("classifier", "regressor"):
        raise not_a_classifier(f"an XGBoost {saved_by}")
    # Unlike the bare booster, the estimator stops at the best round of early stopping.
    estimator = xgboost.XGBClassifier() if saved_by == "classifier" else xgboost.XGBRegressor()
    estimator.load_model(bytearray(file.content))
    return replace(from_object(estimator), description="XGBoost model", estimator=None)


def _is_lightgbm(content: bytes) -> bool:
    return bool(re.match(rb"tree\r?\nversion=", content))


def _load_lightgbm(file: ModelFile, trust: Trust) -> FittedModel:
    # The file records each tree's length in bytes, which Windows line endings would put out.
    file = replace(file, content=file.content.replace(b"\r\n", b"\n"))
    if b"\nend of parameters" not in file.content:
        raise damaged(file.path, LIGHTGBM.format, "it is cut short")
    lightgbm = _import_after_trial("lightgbm", file, LIGHTGBM)
    return from_lightgbm(lightgbm.Booster(model_str=file.content.decode()))


def _is_catboost(content: bytes) -> bool:
    return bool(re.match(rb'CBM1|\s*\{\s*"(ctr_data|features_info|model_info)"', content))


def _load_catboost(file: ModelFile, trust: Trust) -> FittedModel:
    _import_after_trial("catboost", file, CATBOOST)
    format = "cbm" if file.content.startswith(b"CBM1") else "json"
    return from_object(read_catboost(str(file.path), format))


XGBOOST = Loader("an XGBoost model", _is_xgboost, _load_xgboost)
LIGHTGBM = Loader("a LightGBM model", _is_lightgbm, _load_lightgbm)
CATBOOST = Loader("a CatBoost model", _is_catboost, _load_catboost)
