"""Compare a generative sampler with SMOTE, on synthetic data. A GAN would plug in the same way."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.mixture import GaussianMixture

import reporter


class MixtureSampler:
    """Fit a density to the rarest class, and draw new rows from it until the classes are even."""

    def fit_resample(self, X, y):
        counts = np.bincount(y)
        rare, lacking = counts.argmin(), counts.max() - counts.min()
        density = GaussianMixture(2, reg_covar=0.01, random_state=0).fit(X[y == rare])
        return np.vstack([X, density.sample(lacking)[0]]), np.append(y, [rare] * lacking)


X, y = make_classification(3000, 8, n_informative=5, weights=[0.95], random_state=0)
data = pd.DataFrame(X).add_prefix("x").assign(label=y)

result = reporter.audit(
    data, target="label", strategies=["smote", MixtureSampler()], format="html", out="generative-audit"
)
for strategy in result.record.strategies:
    print(f"{strategy.name}: average precision {strategy.metrics['average_precision'].value:.3f}")
