"""The confidences of Funayama et al. 2022. Each runs from 0 to 1, and higher is surer."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from marutsuke.engine.arrays import Floats, Ints

_ROWS_AT_ONCE = 1024


def level_probabilities(logits: Floats) -> Floats:
    """Equation 6, in double precision: single would round every sure answer into a tie at 1."""
    return np.asarray(softmax(logits.astype(np.float64), axis=1))


def posterior(probabilities: Floats) -> Floats:
    """Equation 7: the probability of the likeliest level."""
    return np.asarray(probabilities.max(axis=1))


def trust_score(features: Floats, predicted: Ints, known: Floats, known_levels: Ints) -> Floats:
    """Equations 8 to 10: how much nearer the predicted level's examples are than any other's.

    It is 0 if either side has no example to compare with, and ½ if both are at distance 0.
    """
    trust = np.zeros(len(features))
    for start in range(0, len(features), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        distance = cdist(features[rows], known)
        agrees = predicted[rows, None] == known_levels
        to_predicted = distance.min(axis=1, where=agrees, initial=np.inf)
        to_other = distance.min(axis=1, where=~agrees, initial=np.inf)
        both = to_predicted + to_other
        np.divide(to_other, both, out=trust[rows], where=np.isfinite(both) & (both > 0))
        trust[rows][both == 0] = 0.5
    return trust


def variance_confidence(variance: Floats) -> Floats:
    """Equation 12 is minus the variance. This ranks answers alike, so τ accepts the same ones."""
    return np.asarray(1 / (1 + np.sqrt(np.maximum(variance, 0))))


def total_confidence(confidence: Floats, maxima: Floats) -> Floats:
    """The mean of (units, items) confidences, each weighted as its item's squared error is."""
    return np.asarray(np.average(confidence, axis=1, weights=maxima**2))
