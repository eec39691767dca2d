"""How closely two graders agree."""

import numpy as np

from marutsuke.engine.arrays import Floats


def qwk(first: Floats, second: Floats) -> float:
    """Quadratic weighted kappa of two lists of points: 1 is perfect agreement, 0 is chance.

    Weights follow the points, so unevenly spaced or unused levels need no special care.
    """
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    if by_chance == 0:
        return 1.0
    return float(1 - np.mean((first - second) ** 2) / by_chance)


def rmse(summed_loss: float, answers: int) -> float:
    """The error of a batch, in which answers that people graded count with a loss of zero."""
    return float(np.sqrt(max(summed_loss, 0.0) / answers)) if answers else 0.0


def budget(target: float, answers: int) -> float:
    """The summed loss at which a batch's error equals the target."""
    return target**2 * answers
