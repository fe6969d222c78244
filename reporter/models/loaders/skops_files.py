"""skops files, which load without trust as long as they hold only known types."""

import importlib
import inspect
import io
import re
import zipfile
from typing import Any

import numpy as np

from reporter.models.fitted import FittedModel
from reporter.models.loaders.loader import Loader, ModelFile, Trust, demand_trust
from reporter.models.loaders.python_objects import restore
from reporter.models.structure import objects_in

# A library's name is not enough to go by: scikit-learn can download files, numpy and pandas can unpickle,
# and a scipy distribution executes a string of its state. So the parts that models are made of are listed.
_CLASSES_IN = re.compile(
    r"""sklearn\.(_loss | calibration | cluster | compose | decomposition | discriminant_analysis | ensemble
        | feature_extraction | feature_selection | frozen | gaussian_process | impute | isotonic
        | linear_model | metrics | model_selection | multiclass | multioutput | naive_bayes | neighbors
        | neural_network | pipeline | preprocessing | svm | tree | utils\._bunch
        | utils\._metadata_requests)\.
    | imblearn\.(combine | ensemble | over_sampling | pipeline | under_sampling)\.""",
    re.VERBOSE,
)
_FUNCTIONS_IN = re.compile(r"(sklearn\.metrics|sklearn\.feature_selection|imblearn\.metrics)\.")
_NAMES = {
    "builtins.object",
    "catboost.core.CatBoostClassifier",
    "catboost.core.CatBoostRegressor",
    "collections.OrderedDict",
    "functools.partial",
    "imblearn.base.FunctionSampler",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "lightgbm.sklearn.LGBMRegressor",
    "numpy.dtype",
    "sklearn.utils.validation.check_array",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
    "xgboost.sklearn.XGBRFClassifier",
    "xgboost.sklearn.XGBRFRegressor",
    "xgboost.sklearn.XGBRegressor",
}


def _recognises(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def _load(file: ModelFile, trust: Trust) -> FittedModel:
    import skops.io

    types = skops.io.get_untrusted_types(data=file.content)
    if foreign := [name for name in types if not _is_known(name)]:
        listed = ", ".join(ascii(name)[1:-1] for name in foreign)
        demand_trust(trust, f"{file.path.name} holds types that can run code chosen by its author: {listed}.")

    def build() -> Any:
        model = skops.io.loads(file.content, trusted=types)
        _check_trees(model)
        return model

    return restore(file.path, LOADER.format, build, lambda: _schema(file.content))


def _schema(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive.read("schema.json")


def _is_known(name: str) -> bool:
    if name in _NAMES:
        return True
    if not (_CLASSES_IN.match(name) or _FUNCTIONS_IN.match(name)) or ".tests." in name:
        return False
    module, _, attribute = name.rpartition(".")
    try:
        value = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError):
        return False  # Such as a method or another attribute of an object, which may lead anywhere.
    # A module also holds whatever it imports, so what counts is where the value was defined.
    home = f"{getattr(value, '__module__', '')}."
    return bool((_CLASSES_IN if inspect.isclass(value) else _FUNCTIONS_IN).match(home))


def _check_trees(model: Any) -> None:
    """scikit-learn follows a tree's indices unchecked, so a wrong one would crash or hang the process."""
    for owner in objects_in(model):
        if (tree := getattr(owner, "__dict__", {}).get("tree_")) is not None:
            if hasattr(tree, "children_left"):
                leaf = tree.children_left == -1
                _check_nodes(
                    leaf, tree.children_left, tree.children_right, tree.feature, owner.n_features_in_
                )
        elif type(owner).__name__.startswith("HistGradientBoosting") and hasattr(owner, "n_features_in_"):
            for nodes in (p.nodes for p in objects_in(owner) if type(p).__name__ == "TreePredictor"):
                leaf = nodes["is_leaf"] != 0
                _check_nodes(leaf, nodes["left"], nodes["right"], nodes["feature_idx"], owner.n_features_in_)


def _check_nodes(leaf: Any, left: Any, right: Any, feature: Any, features: int) -> None:
    splits = np.flatnonzero(~leaf)
    children, used = np.stack([left[splits], right[splits]]), feature[splits]
    linked = len(leaf) > 0 and ((children > splits) & (children < len(leaf))).all()
    if not (linked and ((used >= 0) & (used < features)).all()):
        raise ValueError("a tree points outside itself")


LOADER = Loader("a skops file", _recognises, _load)
