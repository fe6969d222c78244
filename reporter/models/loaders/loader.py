"""What the loaders share: the file, the question of trust, and the messages for what goes wrong."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reporter.errors import InputError, MachineError
from reporter.models.fitted import WAY_ROUND, FittedModel, cause

Trust = Callable[[str], bool]

# By import name. Only these are suggested: a name from a stranger's file could be anyone's package.
INSTALLS = {
    "catboost": "catboost",
    "category_encoders": "category-encoders",
    "cloudpickle": "cloudpickle",
    "dill": "dill",
    "feature_engine": "feature-engine",
    "lightgbm": "lightgbm",
    "mlflow": "mlflow-skinny",
    "onnx": "onnx onnxruntime",
    "onnxruntime": "onnx onnxruntime",
    "patsy": "patsy",
    "statsmodels": "statsmodels",
    "xgboost": "xgboost",
    "yaml": "pyyaml",
}


@dataclass(frozen=True)
class ModelFile:
    """Read once, so that the bytes that are judged, loaded and hashed are the same."""

    path: Path
    content: bytes


@dataclass(frozen=True)
class Loader:
    format: str
    recognises: Callable[[bytes], bool]
    load: Callable[[ModelFile, Trust], FittedModel]


def read_file(path: Path) -> ModelFile:
    try:
        return ModelFile(path, path.read_bytes())
    except FileNotFoundError as error:
        raise InputError(f"There is no model file {path}. Check the path.") from error
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}). Check the path and its permissions."
        ) from error


def demand_trust(trust: Trust, reason: str) -> None:
    if not trust(reason):
        raise InputError(f"{reason} If you trust its source, add --trust-model. Otherwise {WAY_ROUND}.")


def require(module: str, path: Path) -> Any:
    """Import the optional library that the model at `path` needs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise not_installed(module, path) from error
    except Exception as error:
        raise MachineError(
            f"{module} is installed but does not start ({cause(error)}). "
            f"Reinstall it: pip install --force-reinstall {INSTALLS[module.partition('.')[0]]}"
        ) from error


def not_installed(module: str, path: Path) -> InputError:
    library = module.partition(".")[0]
    return InputError(
        f"{path.name} needs {library}, which is not installed. Install it: pip install {INSTALLS[library]}"
    )


def damaged(path: Path, format: str, detail: str) -> InputError:
    return InputError(
        f"{path.name} cannot be read as {format} ({detail}). It may be damaged, or from a newer version "
        f"of its library. Save it again, or {WAY_ROUND}."
    )
