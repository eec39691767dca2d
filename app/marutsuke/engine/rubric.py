"""Rubrics as the mathematics sees them: items, the points of their levels, and the loss.

Decisions travel as arrays of level indices, shaped (units, items), with UNJUDGED for a gap.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from marutsuke.engine.arrays import Bools, Floats, Ints

UNJUDGED = -1
TOTAL = ""  # The key of the part that spans every item. No item can have it.

Scope = Literal["total", "item"]


@dataclass(frozen=True)
class Item:
    key: str
    points: tuple[float, ...]
    """What each level is worth: at least two values, none negative, strictly rising."""

    @property
    def maximum(self) -> float:
        return self.points[-1]


@dataclass(frozen=True)
class Part:
    """The items whose summed points carry one target: all of them, or one alone."""

    key: str
    columns: tuple[int, ...]
    items: tuple[Item, ...]

    @property
    def maximum(self) -> float:
        return sum(item.maximum for item in self.items)

    def judged(self, levels: Ints) -> Bools:
        """Which rows have a decision on every item of this part."""
        return np.asarray((levels[:, self.columns] != UNJUDGED).all(axis=1))

    def points(self, levels: Ints) -> Floats:
        """Each row's points on this part; NaN where an item is unjudged."""
        points = np.zeros(len(levels))
        for column, item in zip(self.columns, self.items, strict=True):
            points += np.array([*item.points, np.nan])[levels[:, column]]
        return points

    def loss(self, predicted: Ints, graded: Ints) -> Floats:
        """Each row's squared error, as a share of the maximum; NaN where an item is unjudged."""
        return ((self.points(predicted) - self.points(graded)) / self.maximum) ** 2

    def worst_loss(self, predicted: Ints) -> Floats:
        """The largest loss that any grade could give each prediction."""
        points = self.points(predicted)
        least = sum(item.points[0] for item in self.items)
        furthest: Floats = np.maximum(points - least, self.maximum - points)
        return (furthest / self.maximum) ** 2


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...]

    @property
    def total(self) -> Part:
        return Part(TOTAL, tuple(range(len(self.items))), self.items)

    def parts(self, scope: Scope) -> tuple[Part, ...]:
        if scope == "total":
            return (self.total,)
        return tuple(Part(item.key, (column,), (item,)) for column, item in enumerate(self.items))

    def unjudged(self, units: int) -> Ints:
        return np.full((units, len(self.items)), UNJUDGED)
