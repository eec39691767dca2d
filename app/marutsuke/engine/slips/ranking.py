"""Grades in the order in which they deserve a second look, each with its reason."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.rubric import UNJUDGED
from marutsuke.engine.slips.doubt import Doubt, doubt, twin_weights
from marutsuke.engine.slips.grades import Grades
from marutsuke.engine.slips.habits import Habit, learn

__all__ = ["Grades", "Reason", "ReasonKind", "Slips", "rank"]

ReasonKind = Literal["twin", "model", "close", Habit, "none"]

_LENGTH_POWER = 0.25  # A longer answer leaves more for two people to read differently.
_TELLING = 0.3  # In log-odds: a habit that adds less is no reason.
_CLOSE_CALL = 0.15


@dataclass(frozen=True)
class Reason:
    kind: ReasonKind
    item: int
    """The column of the item that is most in doubt."""
    level: int
    """The level that the evidence points to. It may be the one that was given."""
    twin: int | None = None
    """The row of a near-identical answer's grade that has this level."""


@dataclass(frozen=True)
class Slips:
    chance: Floats
    """(grades,): that a second marker would give another score."""
    _grades: Grades
    _twins: sparse.csr_array
    _doubts: Sequence[Doubt]
    _pushes: Mapping[Habit | None, Floats]
    """How far each habit, and under None all else, puts a grade's log-odds above the usual."""

    @property
    def order(self) -> Ints:
        """The rows, likeliest slip first."""
        return np.argsort(-self.chance, kind="stable")

    def reason(self, row: int) -> Reason:
        item = int(np.argmax([each.chance[row] for each in self._doubts]))
        about, levels = self._doubts[item], self._grades.levels[:, item]
        favoured = int(about.favoured[row])
        habit = max(self._pushes, key=lambda name: self._pushes[name][row])
        if habit and self._pushes[habit][row] > _TELLING:
            return Reason(habit, item, favoured)
        if levels[row] == UNJUDGED:
            return Reason("none", item, favoured)
        if about.outvoted[row]:
            twin = self._closest_conflict(row, levels)
            return Reason("twin", item, int(levels[twin]), twin)
        if about.modelled[row] and favoured != levels[row]:
            return Reason("model", item, favoured)
        close = about.modelled[row] and about.chance[row] > _CLOSE_CALL
        return Reason("close" if close else "none", item, favoured)

    def _closest_conflict(self, row: int, levels: Ints) -> int:
        units = self._grades.units
        weights = self._twins[[units[row]]].toarray()[0, units]
        conflicts = (levels != levels[row]) & (levels != UNJUDGED) & self._grades.standing
        return int(np.argmax(weights * conflicts))


def rank(grades: Grades) -> Slips:
    """Time and memory grow with the number of grades and the length of their texts."""
    twins = twin_weights(grades)
    if not len(grades.units):
        return Slips(np.zeros(0), grades, twins, (), {})
    doubts = [doubt(grades, column, twins) for column in range(len(grades.rubric.items))]
    chance = 1 - np.prod([1 - each.chance for each in doubts], axis=0)
    log_odds = logit(chance.clip(1e-9, 1 - 1e-9)) + _LENGTH_POWER * grades.log_lengths
    overall, habits = learn(grades, log_odds)
    parts: dict[Habit | None, Floats] = {None: log_odds}
    parts.update(habits.items())
    pushes = {name: part - np.median(part) for name, part in parts.items()}
    return Slips(expit(overall + sum(parts.values())), grades, twins, doubts, pushes)
