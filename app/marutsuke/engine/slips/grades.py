"""What is known about a question's grades when slips are looked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.rubric import Rubric
from marutsuke.engine.scoring import Pool
from marutsuke.engine.slips.behaviour import Behaviour


@dataclass(frozen=True)
class Grades:
    """A row for each grade. Several may be of one unit, and a unit need not have any."""

    rubric: Rubric
    pool: Pool
    units: Ints
    """(grades,): each one's row in the pool."""
    levels: Ints
    """(grades, items), with UNJUDGED for an item that a grade leaves out."""
    probabilities: Sequence[Floats] = ()
    """For each item, (units, levels), made without the unit's own grade. NaN where unknown."""
    graders: Ints | None = None
    """(grades,): any numbers that tell the graders apart."""
    wrong: Floats | None = None
    """(grades,): 1 if found wrong, 0 if confirmed, NaN if nobody has checked."""
    behaviour: Sequence[Behaviour | None] = ()
    """One for each grade, or none at all."""

    @property
    def standing(self) -> Bools:
        """The grades that have not been found wrong."""
        return np.ones(len(self.units), bool) if self.wrong is None else self.wrong != 1

    @cached_property
    def log_lengths(self) -> Floats:
        """(grades,): the logarithm of each answer's length, less that of a typical one."""
        logs = np.log1p([len(self.pool.texts[unit]) for unit in self.units])
        return np.asarray(logs - np.median(logs))
