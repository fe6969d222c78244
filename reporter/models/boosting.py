"""The reference model's boosted trees, and the library that grows them."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from reporter.errors import MachineError
from reporter.models import encoding
from reporter.models.learner import Learner
from reporter.models.screening import columns_to_keep
from reporter.models.thinning import sampling_weights
from reporter.settings import Engine

FEW_ROWS = 3000  # under which splits at random places are tried too
MANY_CLASSES = 20  # each has too few rows for large trees or fine bins
COLUMN_SHARE = 0.75  # that a tree sees of a narrow file. Sampling by node is as good, but saves no work
FEWEST_COLUMNS = 4  # or no tree could learn how the few that there are act together
NARROW = 40  # columns, up to which summing row by row is the faster way
MOST_TREES = 1500  # a round grows one for each class
NO_OPENMP = (
    "LightGBM cannot be loaded, most often for lack of OpenMP. "
    "Install it (libgomp1 on Debian, libomp on macOS), or give --engine scikit-learn."
)


def choose_engine(asked: Engine | None) -> Engine:
    """LightGBM's wheel needs the system's OpenMP, where scikit-learn's brings its own."""
    if asked == "scikit-learn":
        return asked
    try:
        import_module("lightgbm")
    except (ImportError, OSError) as error:
        if asked:
            raise MachineError(NO_OPENMP) from error
        return "scikit-learn"
    return "lightgbm"


def boosted_learners(engine: Engine, frame: pd.DataFrame, classes: int, seed: int) -> list[Learner]:
    """Small trees do best where outcomes are noisy, and large ones where features interact cleanly.

    Early stopping stays off, since its split would be drawn after resampling.
    """
    # scikit-learn's engine also reruns the audits of release 0.1, which screened nothing.
    keep = columns_to_keep(frame, classes) if engine == "lightgbm" else None
    encoder, thin = encoding.rate_encoder(frame, seed, keep), None
    if engine == "lightgbm":
        finisher, categories = encoding.for_lightgbm(frame, encoder is not None)
        width = frame.shape[1] if keep is None else keep + frame.select_dtypes(exclude="number").shape[1]
        classifiers = _lightgbm(len(frame), width, categories, classes, seed)
        thin = partial(sampling_weights, classifiers["boosting"], seed=seed)
    else:
        classifiers, finisher = _scikit_learn(seed), encoding.with_one_hot(encoding.Binner())
    return [
        Learner(
            name, one, encoder, finisher, copies_as_weights=True, cut_at_half=True, thin=thin, screened=keep
        )
        for name, one in classifiers.items()
    ]


def _lightgbm(rows: int, width: int, categories: list[int], classes: int, seed: int) -> dict[str, Any]:
    from lightgbm import LGBMClassifier

    def column_share(roots: int, least: float = 0) -> float:
        share = COLUMN_SHARE * float(np.clip(roots / width**0.5, least, 1))
        return min(max(share, FEWEST_COLUMNS / width), 1)

    shared: dict[str, Any] = {
        "n_estimators": int(np.clip(MOST_TREES // classes, 20, 100)),
        "min_child_samples": int(np.clip(rows // 40, 3, 20)),
        "colsample_bytree": column_share(5, least=0.2),
        "min_data_per_group": 20,
        "cat_smooth": 20,
        "subsample_for_bin": 30_000,
        # Left to itself, it times two ways of summing and takes the faster, so figures would vary.
        "force_row_wise" if width <= NARROW else "force_col_wise": True,
        "random_state": seed % 2**31,
        "n_jobs": 1,
        "verbose": -1,
    }
    if categories:
        shared["categorical_column"] = categories
    # With no penalty and no limit on a step, a leaf of very rare events diverges.
    sizes: dict[str, dict[str, Any]] = {
        "boosting": {"num_leaves": 8, "reg_lambda": 1.0, "max_delta_step": 10}
    }
    if classes <= MANY_CLASSES:
        sizes["deep-boosting"] = {"reg_lambda": 0.01, "max_delta_step": 10}
    else:
        shared["max_bin"] = 63
    if rows < FEW_ROWS:
        sizes["random-boosting"] = {
            "extra_trees": True,
            "reg_lambda": 0.1,
            "max_delta_step": 4,
            "min_child_samples": 5,
            "colsample_bytree": column_share(4),
        }
    return {name: LGBMClassifier(**shared | own) for name, own in sizes.items()}


def _scikit_learn(seed: int) -> dict[str, Any]:
    from sklearn.ensemble import HistGradientBoostingClassifier

    shared = {"max_features": 0.5, "early_stopping": False, "random_state": seed}
    sizes: dict[str, dict[str, Any]] = {
        "boosting": {"max_leaf_nodes": 8, "l2_regularization": 1.0},
        "deep-boosting": {"max_iter": 60, "learning_rate": 0.15, "l2_regularization": 0.01},
    }
    return {name: HistGradientBoostingClassifier(**shared, **own) for name, own in sizes.items()}
