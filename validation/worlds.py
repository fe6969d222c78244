"""Synthetic populations, samples from them, and their true figures by numerical integration."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import norm, qmc
from sklearn import metrics

FEATURES = ["x0", "x1", "x2", "x3"]
COSTS = (10, 1)  # of a miss, and of any other error
DIRECTION = np.array([2, 2, 1, 0]) / 3  # of unit length, so that `separation` is in standard deviations


@dataclass(frozen=True)
class World:
    """Four normal features. Events are shifted along one direction, so a logistic model is right."""

    events: int  # expected in a sample
    rate: float
    separation: float = 2.0

    @property
    def rows(self):
        return round(self.events / self.rate)

    def draw(self, rng, entity_size=1, rows=None):
        """With an entity size, an entity's rows share its outcome and half their variance."""
        entities = (rows or self.rows) // entity_size
        entity = np.repeat(np.arange(entities), 1 + rng.poisson(entity_size - 1, entities))
        y = (rng.random(entities) < self.rate)[entity]
        noise = (rng.normal(size=(entities, 4))[entity] + rng.normal(size=(len(y), 4))) / np.sqrt(2)
        x = noise + self.separation * y[:, None] * DIRECTION
        return pd.DataFrame(x, columns=FEATURES).assign(
            y=y.astype(int), p=self.risk(x @ DIRECTION), entity=entity
        )

    def risk(self, position):
        return expit(logit(self.rate) + self.separation * (position - self.separation / 2))

    @property
    def true_model(self):
        return self.separation * DIRECTION, logit(self.rate) - self.separation**2 / 2

    @property
    def threshold(self):
        """The true risk that two thirds of events exceed."""
        return float(self.risk(self.separation - 0.43))

    def truth(self, model, threshold, costs=(1, 1), capacity=None):
        """The population's figures for a logistic model of (coefficients, intercept), by scikit-learn."""
        slopes, intercept = model
        grid = np.linspace(-8, 8, 8000)
        log_odds = intercept + np.linalg.norm(slopes) * grid + [[0], [self.separation * slopes @ DIRECTION]]
        y, p = np.repeat([0, 1], len(grid)), expit(log_odds.ravel())
        weight = np.outer([1 - self.rate, self.rate], norm.pdf(grid) / norm.pdf(grid).sum()).ravel()
        slope = self.separation * (slopes @ DIRECTION) / (slopes @ slopes)
        return self._figures(y, p, weight, threshold, costs, capacity) | {"slope": slope}

    def truth_of_fitted(self, model, threshold, costs, capacity):
        """The same for any fitted model, from quasi-random points about the centres of both classes."""
        noise = norm.ppf(qmc.Sobol(4, rng=0).random(2**15))
        x = np.vstack([noise, noise + self.separation * DIRECTION])
        as_event = expit(self.separation * (x @ DIRECTION - self.separation / 2))
        weight = np.append((1 - self.rate) * (1 - as_event), self.rate * as_event) / len(noise)
        p = model.predict_proba(pd.DataFrame(x, columns=FEATURES))[:, 1]
        return self._figures(np.repeat([0, 1], len(x)), np.tile(p, 2), weight, threshold, costs, capacity)

    def _figures(self, y, p, weight, threshold, costs, capacity):
        (tn, fp), (fn, tp) = metrics.confusion_matrix(y, p >= threshold, sample_weight=weight)
        level = np.unique(-p, return_inverse=True)[1]
        rows, events = (np.append(0, np.bincount(level, each).cumsum()) for each in (weight, weight * y))
        hits = np.interp(capacity or 1, rows, events)
        brier = metrics.brier_score_loss(y, p, sample_weight=weight)
        return {
            "accuracy": tp + tn,
            "balanced_accuracy": (tp / (tp + fn) + tn / (tn + fp)) / 2,
            "recall": tp / (tp + fn),
            "precision": tp / (tp + fp),
            "specificity": tn / (tn + fp),
            "negative_predictive_value": tn / (tn + fn),
            "other_f1": 2 * tn / (2 * tn + fp + fn),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "mcc": metrics.matthews_corrcoef(y, p >= threshold, sample_weight=weight),
            "roc_auc": metrics.roc_auc_score(y, p, sample_weight=weight),
            "average_precision": metrics.average_precision_score(y, p, sample_weight=weight),
            "brier": brier,
            "brier_skill": 1 - brier / (self.rate * (1 - self.rate)),
            "precision_at_k": hits / (capacity or 1),
            "recall_at_k": hits / self.rate,
            "cost": costs[0] * fn + costs[1] * fp,
            "observed_over_expected": self.rate / (weight @ p),
        }
