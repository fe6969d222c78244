"""Rebuilding a saved Python object, and explaining why that failed."""

import re
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import sklearn
from sklearn.exceptions import InconsistentVersionWarning

from reporter.errors import InputError
from reporter.models.estimators import from_object
from reporter.models.fitted import WAY_ROUND, FittedModel, cause
from reporter.models.loaders.loader import INSTALLS, damaged, not_installed
from reporter.models.loaders.old_releases import misread_part

_SAVED_VERSION = re.compile(rb"_sklearn_version.{0,200}?(\d+\.\d+(?:\.\d+(?:rc\d+)?|\.dev\d)?)", re.DOTALL)
_MISSING_NAME = re.compile(
    r"Can't get attribute '(?P<name>[\w.]+)' on <module '(?P<module>[\w.]+)'"
    r"|module '(?P<module2>[\w.]+)' has no attribute '(?P<name2>\w+)'"
)
_LIBRARIES = {"sklearn", "imblearn", "numpy", "scipy", "pandas", "joblib", "_loss"}


def restore(path: Path, format: str, build: Callable[[], Any], plain: Callable[[], bytes]) -> FittedModel:
    """Run `build`. If it fails, the saved version is sought in `plain`, the file's uncompressed bytes."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model = from_object(build())
        except InputError:
            raise
        except Exception as error:
            raise _explain(error, path, format, _warned_version(caught) or _written_version(plain)) from error
    saved = _warned_version(caught)
    if not saved:
        return model
    if part := misread_part(model.estimator, saved):
        raise InputError(
            f"{path.name} was saved by scikit-learn {saved}, and in {sklearn.__version__} its {part} would "
            f"give different predictions. Train it again with {sklearn.__version__}, or {WAY_ROUND}."
        )
    return replace(model, saved_with=("scikit-learn", saved, sklearn.__version__))


def _warned_version(caught: list[warnings.WarningMessage]) -> str | None:
    messages = [warning.message for warning in caught]
    return next(
        (m.original_sklearn_version for m in messages if isinstance(m, InconsistentVersionWarning)), None
    )


def _written_version(plain: Callable[[], bytes]) -> str | None:
    try:
        found = _SAVED_VERSION.search(plain())
    except Exception:
        return None
    return found[1].decode() if found else None


def _explain(error: Exception, path: Path, format: str, saved: str | None) -> InputError:
    module, name = _missing(error)
    library = module.partition(".")[0]
    if library in INSTALLS and isinstance(error, ModuleNotFoundError) and not sys.modules.get(library):
        return not_installed(library, path)
    if library and library not in _LIBRARIES and library not in INSTALLS:
        script = "its author's script" if module == "__main__" else f"the module {module}"
        wanted = f"{name} from {script}" if name else script
        return InputError(
            f"{path.name} needs {wanted}, which is not available here. "
            f"Save the model with that code in a module that can be imported here, or {WAY_ROUND}."
        )
    if saved and saved != sklearn.__version__:
        return InputError(
            f"{path.name} was saved by scikit-learn {saved} and does not load in {sklearn.__version__} "
            f"({cause(error)}). Train it again with {sklearn.__version__}, or {WAY_ROUND}."
        )
    return damaged(path, format, cause(error))


def _missing(error: Exception) -> tuple[str, str]:
    """The module, and the name in it, that a saved object refers to in vain."""
    if isinstance(error, ModuleNotFoundError):
        return error.name or "", ""
    if found := _MISSING_NAME.search(str(error)):
        return found["module"] or found["module2"], found["name"] or found["name2"]
    return "", ""
