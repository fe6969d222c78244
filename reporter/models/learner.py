"""What cross-validation needs to know about a model in order to train copies of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """A model's answers for one outcome, with classes numbered as in the audit's target.

    A regressor has no classes: its scores are a single column, the predicted values.
    """

    scores: NDArray[np.float64] | None  # rows x classes; None for a model that only decides
    decisions: NDArray[np.intp]
    probability: bool

    @property
    def values(self) -> NDArray[np.float64] | None:
        """A regressor's predictions."""
        return self.scores[:, 0] if self.scores is not None and self.scores.shape[1] == 1 else None


# The kinds of model that cannot be trained on the classes of one outcome, and so take no strategy.
Whole = Literal["regressor", "joint-model"]


@dataclass(frozen=True, eq=False)
class Learner:
    """An unfitted model, cut where the samplers go: encoder, (sampler), finisher, classifier.

    The encoder and finisher are fitted once for each fold and serve all strategies.
    """

    name: str
    classifier: Any
    encoder: Any = None
    finisher: Any = None
    labels: tuple[NDArray[Any], ...] = ()  # for each outcome, the model's own label for each class number
    weight_keyword: str | None = "sample_weight"  # None if `fit` takes no weights
    copies_as_weights: bool = False  # true where the loss is a sum over rows
    cut_at_half: bool = False  # decide from the probabilities rather than by `predict`
    whole: Whole | None = None
    thin: Callable[..., NDArray[np.float64] | None] | None = None  # as `sampling_weights` does
    screened: int | None = None  # how many number columns the encoder keeps, if not all
