"""The ensemble that teaches: a linear probe on DINOv2's features, plus MiniFASNet."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from liveness.arrays import Array

PEER_WEIGHT = 0.5
REGULARISATION = 0.0003
HINT_SIZE = 256


@dataclass(frozen=True)
class Probe:
    weight: Array
    bias: float

    def __call__(self, features: Array) -> Array:
        return np.asarray(features @ self.weight + self.bias)


def fit_probe(features: Array, target: Array) -> Probe:
    """Logistic regression on (n, d) features against probabilities of a live face, hard or soft."""
    features = features.astype(np.float32)
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    weights = np.concatenate([target, 1 - target], dtype=np.float32)
    rows = np.flatnonzero(weights)
    standard = ((features - mean) / spread)[rows % len(target)]
    fitted = LogisticRegression(C=REGULARISATION, max_iter=300).fit(standard, rows < len(target), weights[rows])
    weight = fitted.coef_[0] / spread
    return Probe(weight.astype(np.float32), float(fitted.intercept_[0] - weight @ mean))


def peer_logit(probability: Array) -> Array:
    clipped = np.clip(probability, 1e-4, 1 - 1e-4)
    return np.asarray(np.log(clipped / (1 - clipped)))


def ensemble_logits(bank: Mapping[str, Array]) -> Array:
    probe = fit_probe(bank["features"], bank["live"].astype(np.float32))
    return (probe(bank["features"]) + PEER_WEIGHT * peer_logit(bank["minifasnet"])).astype(np.float32)


def feature_hints(features: Array) -> Array:
    """DINOv2's features in few dimensions, of unit mean square, for the student to predict."""
    features = features.astype(np.float32)
    standard = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-6)
    hints = PCA(min(HINT_SIZE, len(features)), svd_solver="randomized", random_state=0).fit_transform(standard)
    hints /= np.sqrt(hints.std(axis=0) + 1e-6)
    return np.pad(hints / hints.std(), ((0, 0), (0, HINT_SIZE - hints.shape[1])))
