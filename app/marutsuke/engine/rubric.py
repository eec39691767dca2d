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
    deducts: bool = False
    """Whether its points are taken from the total."""
    requires: tuple[str, ...] = ()
    """It counts only if these earlier items are earned: above their first level, and counting."""
    requires_any: bool = False
    """Whether one of them is enough."""

    @property
    def maximum(self) -> float:
        return self.points[-1]

    @property
    def signed_points(self) -> tuple[float, ...]:
        """What each level adds to the total."""
        return tuple(0.0 - points for points in self.points) if self.deducts else self.points


@dataclass(frozen=True)
class Part:
    """The items whose points carry one target: all of them, or one alone."""

    key: str
    columns: tuple[int, ...]
    items: tuple[Item, ...]
    floor: float = 0.0
    cap: float | None = None

    @property
    def maximum(self) -> float:
        most = sum(max(item.signed_points) for item in self.items)
        return most if self.cap is None else min(most, self.cap)

    @property
    def minimum(self) -> float:
        """No grade gives less."""
        least = sum(min(item.signed_points) for item in self.items)
        return min(max(least, self.floor), self.maximum)

    def judged(self, levels: Ints) -> Bools:
        """Which rows have a decision on every item of this part."""
        return np.asarray((levels[:, self.columns] != UNJUDGED).all(axis=1))

    def points(self, levels: Ints) -> Floats:
        """Each row's points, after conditions, cap and floor; NaN where an item is unjudged."""
        points = np.zeros(len(levels))
        earned: dict[str, Bools] = {}
        for column, item in zip(self.columns, self.items, strict=True):
            met = np.any if item.requires_any and item.requires else np.all
            counts = met([earned[key] for key in item.requires], axis=0)
            earned[item.key] = counts & (levels[:, column] > 0)
            points += counts * np.array([*item.signed_points, np.nan])[levels[:, column]]
        return np.clip(points, self.floor, self.cap)

    def loss(self, predicted: Ints, graded: Ints) -> Floats:
        """Each row's squared error, as a share of the maximum; NaN where an item is unjudged."""
        return ((self.points(predicted) - self.points(graded)) / self.maximum) ** 2

    def worst_loss(self, predicted: Ints) -> Floats:
        """No grade could give each prediction a larger loss."""
        points = self.points(predicted)
        furthest: Floats = np.maximum(points - self.minimum, self.maximum - points)
        return (furthest / self.maximum) ** 2


@dataclass(frozen=True)
class Rubric:
    items: tuple[Item, ...]
    floor: float = 0.0
    cap: float | None = None

    @property
    def total(self) -> Part:
        return Part(TOTAL, tuple(range(len(self.items))), self.items, self.floor, self.cap)

    @property
    def is_sum(self) -> bool:
        """Whether the total is simply the sum of independent items."""
        entangled = any(item.deducts or item.requires for item in self.items)
        return not (entangled or self.floor) and self.cap is None

    def parts(self, scope: Scope) -> tuple[Part, ...]:
        """Bounds on items bound only their sum, so any other total is audited whole."""
        if scope == "total" or not self.is_sum:
            return (self.total,)
        return tuple(Part(item.key, (column,), (item,)) for column, item in enumerate(self.items))

    def unjudged(self, units: int) -> Ints:
        return np.full((units, len(self.items)), UNJUDGED)
