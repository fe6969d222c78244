"""Choosing a file's loader by its content. Its name could be anything."""

from reporter.errors import InputError, MachineError
from reporter.models.fitted import WAY_ROUND, FittedModel, cause
from reporter.models.loaders import booster_files, onnx_files, pickles, skops_files
from reporter.models.loaders.loader import ModelFile, Trust, damaged

LOADERS = (
    skops_files.LOADER,
    booster_files.XGBOOST,
    booster_files.LIGHTGBM,
    booster_files.CATBOOST,
    onnx_files.LOADER,
    pickles.LOADER,
)


def load(file: ModelFile, trust: Trust) -> FittedModel:
    loader = next((loader for loader in LOADERS if loader.recognises(file.content)), None)
    if loader is None:
        raise InputError(f"{file.path.name} {_what_else(file.content)}, or {WAY_ROUND}.")
    try:
        return loader.load(file, trust)
    except (InputError, MachineError):
        raise
    except Exception as error:
        raise damaged(file.path, loader.format, cause(error)) from error


def _what_else(content: bytes) -> str:
    if not content:
        return "is empty. Save the model again"
    if content.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not the model itself. Fetch the model with git lfs pull"
    return (
        "is not a model in a known format. Give a skops, joblib, pickle, XGBoost, LightGBM, CatBoost "
        "or ONNX file or an MLflow folder"
    )
