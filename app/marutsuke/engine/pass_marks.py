"""Which model-scored answers to grade, so that a model's error decides nobody's pass or fail.

The audit bounds the error of a whole batch and promises nothing to one student. Here each student
gets a risk: the chance that people's grades would put their total across a cut score.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.rubric import Part, Rubric
from marutsuke.engine.snapshot import Frozen

PLAUSIBLE = 0.02
"""A student is borderline from this risk up."""
_ROUNDING = 1e-9


class Scale(NamedTuple):
    """What one question can give."""

    least: float
    most: float
    finest: float
    """The smallest difference between neighbouring levels of an item."""
    coarsest: float
    """The largest."""


@dataclass(frozen=True)
class Sitting:
    """Everybody's marks. Arrays are shaped (students, questions)."""

    scales: Sequence[Scale]
    points: Floats
    variance: Floats
    """The expected squared error, in points; 0 unless the model gave the score."""


def scale_of(rubric: Rubric) -> Scale:
    steps = np.concatenate([np.diff(item.points) for item in rubric.items])
    return Scale(rubric.total.minimum, rubric.total.maximum, steps.min(), steps.max())


def variance_of(frozen: Frozen, part: Part) -> Floats:
    """The squared error in points that was expected of each unit's score when it froze."""
    return frozen.audit.expected / frozen.sizes * part.maximum**2


def next_to_grade(sitting: Sitting, cuts: Sequence[float]) -> tuple[Ints, Ints]:
    """The borderline students, likeliest to cross first, and the question to grade for each.

    One answer a student is enough for now: its grade often moves them clear, or leaves too little
    doubt to matter. Ask again until nobody is left.
    """
    risk, question = np.zeros(len(sitting.points)), np.zeros(len(sitting.points), int)
    for cut in cuts:
        crossing, doubt = _crossing(sitting, cut)
        question = np.where(crossing > risk, doubt.argmax(axis=1), question)
        risk = np.maximum(risk, crossing)
    students = np.flatnonzero(risk >= PLAUSIBLE)
    students = students[np.argsort(-risk[students], kind="stable")]
    return students, question[students]


def _crossing(sitting: Sitting, cut: float) -> tuple[Floats, Floats]:
    """Each student's risk at this cut, and each answer's variance in the direction of it."""
    least, most, finest, coarsest = np.array(sitting.scales).T
    lead = sitting.points.sum(axis=1, keepdims=True) - cut
    reached = lead > -_ROUNDING
    # A total that equals the cut has reached it, so it must fall by a little more than its lead.
    needed = np.where(reached, lead + _ROUNDING, -lead - _ROUNDING).clip(min=_ROUNDING)
    below, above = sitting.points - least, most - sitting.points
    towards, away = np.where(reached, below, above), np.where(reached, above, below)
    # Full marks can only be too high, and no marks only too low.
    doubt = sitting.variance * (towards > 0) / np.where(away > 0, 2, 1)

    # Most errors are of one level in one answer, which is far likelier than a bell curve says.
    within_a_level = needed <= np.minimum(towards, coarsest)
    one_slip = (doubt * within_a_level / np.maximum(needed, finest) ** 2).sum(axis=1)
    half_step = finest.min() / 2
    margin = np.abs(lead[:, 0] + half_step)
    spread = np.sqrt(2 * doubt.sum(axis=1)).clip(min=_ROUNDING)
    within_reach = (towards * (doubt > 0)).sum(axis=1) >= needed[:, 0]
    return np.maximum(one_slip, ndtr(-margin / spread)) * within_reach, doubt
