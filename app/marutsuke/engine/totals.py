"""From what is known of a rubric's items or parts to what follows for its total."""

from collections.abc import Iterable, Sequence

import numpy as np

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.rubric import Part

_MOST_STEPS = 200
_ROWS_AT_ONCE = 4096


def bound_on_total(bounds: Iterable[tuple[Part, float]]) -> float:
    """In points, the error of a sum is at most the sum of its parts' errors (Minkowski)."""
    pairs = list(bounds)
    maximum = sum(part.maximum for part, _ in pairs)
    return sum(part.maximum * bound for part, bound in pairs) / maximum if pairs else 0.0


def total_moments(total: Part, probabilities: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Each row's mean and variance of the total, if its items are independent.

    `probabilities` has (rows, levels) for each item. Conditions play no part: a scorer learns from
    levels as they count, so the chance that one fails is in the item's own probabilities.
    """
    points = [np.array(item.signed_points) for item in total.items]
    if sum(map(min, points)) >= total.floor and total.cap is None:
        moments = [_moments(*each) for each in zip(probabilities, points, strict=True)]
        mean, variance = np.sum(moments, axis=0)
        return mean, variance
    step = _common_step(points)
    shifts = [np.rint((each - each.min()) / step).astype(int) for each in points]
    sums = sum(map(min, points)) + step * np.arange(sum(map(max, shifts)) + 1)
    totals = np.clip(sums, total.floor, total.maximum)
    mean, variance = np.empty((2, len(probabilities[0])))
    for start in range(0, len(mean), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        chances = _convolve([each[rows] for each in probabilities], shifts)
        mean[rows], variance[rows] = _moments(chances, totals)
    return mean, variance


def _moments(chances: Floats, points: Floats) -> tuple[Floats, Floats]:
    mean = chances @ points
    return mean, np.maximum(chances @ points**2 - mean**2, 0)


def _common_step(points: Sequence[Floats]) -> float:
    """The largest step that all points lie on, unless that would make too many."""
    hundredths = np.rint(np.concatenate(points) * 100).astype(int)
    return float(max(np.gcd.reduce(hundredths) / 100, sum(map(np.ptp, points)) / _MOST_STEPS))


def _convolve(probabilities: Sequence[Floats], shifts: Sequence[Ints]) -> Floats:
    """(rows, steps): the chance of each sum, when every level adds its shift."""
    chances = np.ones((len(probabilities[0]), 1))
    for levels, by_level in zip(probabilities, shifts, strict=True):
        before, width = chances, chances.shape[1]
        chances = np.zeros((len(before), width + by_level.max()))
        for level, shift in enumerate(by_level):
            chances[:, shift : shift + width] += before * levels[:, level, None]
    return chances
