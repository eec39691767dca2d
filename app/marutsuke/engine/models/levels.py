"""From an item's grades to regression targets, and from their predictions to probabilities."""

import numpy as np
from scipy.special import expit

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.rubric import Item

_MOST_CUTS = 12
# A prior on the logistic model, which matters for the first hundred grades or so.
_USUAL_SLOPES = np.array([[0.0], [3.5], [3.5], [0.0], [0.0]])
_PRECISION = np.diag([0.01, 0.15, 0.15, 2.0, 0.5])
_DOUBT = 0.2  # Grades' worth of the opposite outcome, so that separable grades give no certainty.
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
            cuts = np.quantile(np.unique(grades), np.linspace(0, 1, _MOST_CUTS)).astype(int)
            self._cuts = np.intersect1d([*cuts, grades.max() + 1], self._cuts)

    @property
    def targets(self) -> Floats:
        """(grades, 1 + cuts): the points, then each cut's answer, centred on zero."""
        reached = self._grades[:, None] >= self._cuts
        return np.column_stack([self._shares[self._grades], reached]) - 0.5

    def probabilities(self, predicted: Floats, lengths: Floats, rows: Ints) -> Floats:
        """(units, levels), from predicted targets, of which `rows` are the grades' own.

        A short answer leaves less room for misreading, so `lengths` may steepen the curve.
        """
        points, cuts = predicted[:, :1].T, predicted[:, 1:].T
        inputs = np.stack(np.broadcast_arrays(1.0, points, cuts, lengths, lengths * cuts), axis=2)
        slopes = _fit_logistic(inputs[:, rows], self.targets[:, 1:].T > 0)
        reached = np.sort(expit(inputs @ slopes)[:, :, 0].T, axis=1)[:, ::-1]
        on_rung = -np.diff(reached, axis=1, prepend=1, append=0)
        rung = np.searchsorted(self._cuts, np.arange(len(self._shares)), "right")
        counts = np.bincount(self._grades, minlength=len(rung)) + 1 / len(rung)
        return np.asarray(on_rung[:, rung] * counts / np.bincount(rung, counts)[rung])


def _fit_logistic(inputs: Floats, outcomes: Bools) -> Floats:
    """One model per cut, by Newton's method: (cuts, rows, inputs) -> (cuts, inputs, 1)."""
    above = outcomes.sum(axis=1, keepdims=True)
    below = outcomes.shape[1] - above
    wanted = np.where(outcomes, 1 - _DOUBT / (above + 1), _DOUBT / (below + 1))[:, :, None]
    slopes = np.zeros((len(inputs), *_USUAL_SLOPES.shape))
    for _ in range(_NEWTON_STEPS):
        chance = expit(inputs @ slopes)
        gradient = inputs.mT @ (wanted - chance) - _PRECISION @ (slopes - _USUAL_SLOPES)
        curvature = inputs.mT @ (inputs * chance * (1 - chance)) + _PRECISION
        slopes += np.linalg.solve(curvature, gradient)
    return slopes
