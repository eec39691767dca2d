"""The chance that a second marker would differ, before anything is known about the first.

Two markings of an answer are readings of one hidden quality, each with some noise. The model and
the grades of near-identical answers say how a reading falls among the levels, which places the
cuts between them. The grade given then says where the quality probably lies.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import ndtr, ndtri

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.likeness import near_identical
from marutsuke.engine.rubric import UNJUDGED
from marutsuke.engine.slips.grades import Grades

_MARKER_NOISE = 0.1
"""The share of a reading's variance that is the marker's; the rest is the model's ignorance."""
_MODEL_VOTES = 2.0
"""How many grades of the very same text the model's opinion is worth."""
_BLIND_TRUST = 0.8
"""Without a model, the probability that is put on the grade itself."""
_LIKENESS_POWER = 4
_TOLERANCE = 0.099  # On a fine scale, scores within this share of the maximum agree.
_QUALITIES = np.linspace(-5, 5, 51)
_LEAST = 1e-6


@dataclass(frozen=True)
class Doubt:
    """About one item. Each array has a row for every grade."""

    chance: Floats
    favoured: Ints
    """The level that the evidence points to, which is usually the one given."""
    modelled: Bools
    outvoted: Bools
    """Whether near-identical answers got other levels about as often as this one, or more."""


def twin_weights(grades: Grades) -> sparse.csr_array:
    """(units, units): how much a grade of one unit says about another; 1 about itself."""
    graded, size = np.unique(grades.units), len(grades.pool.texts)
    pairs = np.reshape(near_identical([grades.pool.texts[unit] for unit in graded]), (-1, 3))
    first, second = graded[pairs[:, :2].astype(int)].T
    upper = sparse.csr_array((pairs[:, 2] ** _LIKENESS_POWER, (first, second)), (size, size))
    return sparse.csr_array(upper + upper.T + sparse.eye_array(size))


def doubt(grades: Grades, column: int, twins: sparse.csr_array) -> Doubt:
    points, given = np.array(grades.rubric.items[column].points), grades.levels[:, column]
    own = given[:, None] == np.arange(len(points))
    model = np.full(own.shape, np.nan)
    if len(grades.probabilities):
        model = grades.probabilities[column][grades.units]
    modelled = np.isfinite(model.sum(axis=1))
    unmodelled = _BLIND_TRUST * own + (1 - _BLIND_TRUST) / len(points)

    votes = _votes(grades, own, twins)
    support, dissent = (votes * own).sum(axis=1), votes * ~own
    # Agreeing grades only dilute the dissent: a grader can be consistent and still be wrong.
    chances = dissent / (1 + support[:, None])
    chances += _MODEL_VOTES * np.where(modelled[:, None], model, unmodelled)
    chances /= chances.sum(axis=1, keepdims=True)
    return Doubt(
        chance=np.where(given == UNJUDGED, 0, _second_reading_differs(chances, given, points)),
        favoured=chances.argmax(axis=1),
        modelled=modelled,
        outvoted=dissent.sum(axis=1) > support / 2 + _LEAST,
    )


def _votes(grades: Grades, own: Bools, twins: sparse.csr_array) -> Floats:
    """(grades, levels): the other grades of the same and of near-identical answers."""
    cast = own * grades.standing[:, None]
    by_unit = np.zeros((twins.shape[0], own.shape[1]))
    np.add.at(by_unit, grades.units, cast)
    return np.asarray(np.maximum((twins @ by_unit)[grades.units] - cast, 0))


def _second_reading_differs(chances: Floats, given: Ints, points: Floats) -> Floats:
    below = np.pad(np.cumsum(chances + _LEAST, axis=1), [(0, 0), (1, 0)])
    cuts = ndtri(below / below[:, -1:])

    def between(lowest: Ints, beyond: Ints) -> Floats:
        """(grades, qualities): the chance of a reading in this range of levels."""
        bounds = np.take_along_axis(cuts, np.column_stack([lowest, beyond]), axis=1).T[:, :, None]
        low, high = ndtr((bounds - np.sqrt(1 - _MARKER_NOISE) * _QUALITIES) / _MARKER_NOISE**0.5)
        return np.asarray(high - low)

    given = np.maximum(given, 0)
    slack = _TOLERANCE * points[-1]
    quality = between(given, given + 1) * np.exp(-(_QUALITIES**2) / 2)
    agreeing = between(*np.searchsorted(points, [points[given] - slack, points[given] + slack]))
    return np.asarray(1 - (quality * agreeing).sum(axis=1) / quality.sum(axis=1))
