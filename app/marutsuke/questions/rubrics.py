"""A rubric as stored. Grades name levels by id, so they outlive a change of points or wording."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from marutsuke.engine.rubric import UNJUDGED, Item, Rubric
from marutsuke.errors import InputError

Decisions = dict[str, str]
"""Level ids by item key."""


@dataclass(frozen=True)
class Level:
    id: str
    points: float
    label: str = ""


@dataclass(frozen=True)
class RubricItem:
    key: str
    levels: tuple[Level, ...]
    """From fewest points to most."""
    title: str = ""
    description: str = ""

    @property
    def max_points(self) -> float:
        return self.levels[-1].points

    @property
    def name(self) -> str:
        return self.title or self.key


@dataclass(frozen=True)
class StoredRubric:
    items: tuple[RubricItem, ...]

    @cached_property
    def engine(self) -> Rubric:
        return Rubric(
            tuple(
                Item(item.key, tuple(level.points for level in item.levels)) for item in self.items
            )
        )

    @property
    def max_points(self) -> float:
        return self.engine.total.maximum

    @cached_property
    def signature(self) -> str:
        """Changes when what earns points does, and not with the wording or the items' order."""
        worth = sorted(
            (item.key, level.id, float(level.points))
            for item in self.items
            for level in item.levels
        )
        return hashlib.sha256(repr(worth).encode()).hexdigest()[:16]

    def decide(self, scores: Mapping[str, float]) -> Decisions:
        """The levels that these points stand for."""
        return {key: self._level_worth(key, points).id for key, points in scores.items()}

    def scores(self, decisions: Decisions) -> dict[str, float]:
        """The points of each decision whose item and level are still in the rubric."""
        return {
            item.key: item.levels[index].points
            for item, index in zip(self.items, self.indices(decisions), strict=True)
            if index != UNJUDGED
        }

    def indices(self, decisions: Decisions) -> list[int]:
        return [index.get(decisions.get(key, ""), UNJUDGED) for key, index in self._index.items()]

    def decisions(self, indices: Iterable[int]) -> Decisions:
        return {
            item.key: item.levels[index].id
            for item, index in zip(self.items, indices, strict=True)
            if index != UNJUDGED
        }

    @cached_property
    def _index(self) -> dict[str, dict[str, int]]:
        return {
            item.key: {level.id: index for index, level in enumerate(item.levels)}
            for item in self.items
        }

    def _level_worth(self, key: str, points: float) -> Level:
        item = next((item for item in self.items if item.key == key), None)
        if item is None:
            raise InputError(
                "The rubric has no item “{key}”. Its items are: {keys}.",
                key=key,
                keys=", ".join(self._index),
            )
        for level in item.levels:
            if math.isclose(level.points, points, abs_tol=1e-9):
                return level
        raise InputError(
            "Item “{key}” cannot score {points}. Its levels are: {allowed}.",
            key=key,
            points=f"{points:g}",
            allowed=", ".join(f"{level.points:g}" for level in item.levels),
        )
