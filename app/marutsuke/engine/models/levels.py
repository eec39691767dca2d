"""From an item's grades to regression targets, and from their predictions to probabilities."""

import numpy as np
from scipy.special import expit

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.rubric import Item

_MOST_CUTS = 12
_SLOPE_PRECISION = 0.05
_NEWTON_STEPS = 12


class Ladder:
    """An item's grades as the questions "is it at least level k?", for some cuts k.

    With many levels, neighbours share a rung, so that a 0 to 100 scale costs no more than 0 to 12.
    """

    def __init__(self, item: Item, grades: Ints) -> None:
        self._grades = grades
        self._shares = np.array(item.points) / item.maximum
        self._cuts: Ints = np.arange(1, len(item.points))
        if len(self._cuts) > _MOST_CUTS:
            ranks = np.linspace(0, 1, _MOST_CUTS)
            cuts = np.quantile(grades, ranks, method="lower").astype(int)
            self._cuts = np.intersect1d([*cuts, grades.max() + 1], self._cuts)

    @property
    def targets(self) -> Floats:
        """(grades, 1 + cuts): the points, then each cut's answer, centred on zero."""
        reached = self._grades[:, None] >= self._cuts
        return np.column_stack([self._shares[self._grades], reached]) - 0.5

    def probabilities(self, predicted: Floats, rows: Ints) -> Floats:
        """(units, levels), from predicted targets, of which `rows` are the grades' own."""
        inputs = np.stack(np.broadcast_arrays(1.0, predicted[:, :1].T, predicted[:, 1:].T), axis=2)
        slopes = _fit_logistic(inputs[:, rows], self.targets[:, 1:].T > 0)
        reached = np.sort(expit(inputs @ slopes)[:, :, 0].T, axis=1)[:, ::-1]
        on_rung = -np.diff(reached, axis=1, prepend=1, append=0)
        rung = np.searchsorted(self._cuts, np.arange(len(self._shares)), "right")
        counts = np.bincount(self._grades, minlength=len(rung)) + 1 / len(rung)
        return np.asarray(on_rung[:, rung] * counts / np.bincount(rung, counts)[rung])


def _fit_logistic(inputs: Floats, outcomes: Floats) -> Floats:
    """One model per cut, by Newton's method: (cuts, rows, inputs) -> (cuts, inputs, 1)."""
    # Platt's targets: a few grades that happen to be separable never give certainty.
    above = outcomes.sum(axis=1, keepdims=True)
    below = outcomes.shape[1] - above
    wanted = np.where(outcomes, 1 - 0.5 / (above + 1), 0.5 / (below + 1))[:, :, None]
    prior = np.diag([1e-3] + [_SLOPE_PRECISION] * (inputs.shape[2] - 1))
    slopes = np.zeros((len(inputs), inputs.shape[2], 1))
    for _ in range(_NEWTON_STEPS):
        chance = expit(inputs @ slopes)
        curvature = inputs.mT @ (inputs * chance * (1 - chance)) + prior
        slopes += np.linalg.solve(curvature, inputs.mT @ (wanted - chance) - prior @ slopes)
    return slopes
