"""A graded file's answers as grades to rank."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from marutsuke.engine.arrays import Floats
from marutsuke.engine.replay import BLANK, GradedSet
from marutsuke.engine.slips.grades import Grades


def grades_in(graded: GradedSet, points: Floats, probabilities: Sequence[Floats]) -> Grades:
    """A grade for each answer, from its own points: those of identical answers may differ.

    The blanks become one more unit, which is sure to deserve the lowest level.
    """
    levels = [
        np.searchsorted(item.points, abs(column))
        for item, column in zip(graded.rubric.items, points.T, strict=True)
    ]
    return Grades(
        rubric=graded.rubric,
        pool=replace(graded.pool, texts=[*graded.pool.texts, ""], outside=None),
        units=np.where(graded.unit_of == BLANK, len(graded.pool.texts), graded.unit_of),
        levels=np.column_stack(levels),
        probabilities=[np.vstack([each, np.eye(1, each.shape[1])]) for each in probabilities],
    )
