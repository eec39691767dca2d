"""The levels of an item that a teacher sent, and the old levels that they continue."""

import math
from collections.abc import Sequence

from marutsuke.errors import InputError
from marutsuke.questions.rubrics import MOST_LEVELS, Level, count_id
from marutsuke.questions.schemas import ItemIn, LevelIn


def listed_levels(item: ItemIn) -> list[LevelIn]:
    if item.per_occurrence or item.max_deduction:
        raise InputError("Say how many points the deduction takes off.")
    if item.levels is None:
        if not item.max_points:
            raise InputError("Give the item's max_points, or its levels.")
        return [LevelIn(points=points) for points in _steps(item.max_points)]
    levels = [
        level if isinstance(level, LevelIn) else LevelIn(points=level) for level in item.levels
    ]
    levels.sort(key=lambda level: level.points)
    if levels[0].points < 0:
        raise InputError("A level cannot be worth less than 0. Add a deduction instead.")
    if len({level.points for level in levels}) < len(levels):
        raise InputError("Two levels are worth the same points.")
    if item.max_points is not None and not math.isclose(item.max_points, levels[-1].points):
        raise InputError(
            "max_points is {maximum}, but the highest level is worth {points}.",
            maximum=f"{item.max_points:g}",
            points=f"{levels[-1].points:g}",
        )
    return levels


def identify(
    levels: list[LevelIn], old: Sequence[Level], known: set[str], version: int
) -> tuple[Level, ...]:
    """Decide which old level each new one continues, since its grades go with it."""
    ids = [level.id for level in levels]
    named = [level_id for level_id in ids if level_id]
    if len(set(named)) < len(named) or not set(named) <= known:
        raise InputError("A level's id is repeated, or is not one of this item's.")
    if not named:
        by_points = {level.points: level.id for level in old}
        ids = [by_points.get(level.points) for level in levels]
        if len(levels) == len(old):
            ids = [level.id for level in old]
    return tuple(
        Level(level_id or f"{version}.{index}", float(level.points), level.label)
        for index, (level_id, level) in enumerate(zip(ids, levels, strict=True))
    )


def deduction_levels(
    item: ItemIn, each: float, earnable: float, old: Sequence[Level], version: int
) -> tuple[Level, ...]:
    """A deduction's levels: no occurrence, one, and so on until more would make no difference."""
    if item.max_deduction is not None and item.max_deduction < each:
        raise InputError("The most that it takes off cannot be less than one deduction.")
    most = max(each, item.max_deduction or earnable) if item.per_occurrence else each
    last = math.ceil(round(most / each, 9))
    if last >= MOST_LEVELS:
        raise InputError(
            "A deduction can be counted {count} times at most: lower its limit.",
            count=MOST_LEVELS - 1,
        )
    none_id = old[0].id if old else f"{version}.0d"
    return tuple(
        Level(count_id(none_id, count, count == last), 0.0 - round(min(count * each, most), 9))
        for count in range(last + 1)
    )


def _steps(maximum: float) -> list[float]:
    """Whole points up to the maximum; halves if it ends in a half; otherwise all or nothing."""
    step = next((step for step in (1, 0.5) if maximum % step == 0), maximum)
    count = round(maximum / step) + 1
    if count > MOST_LEVELS:
        raise InputError("An item can have {count} levels at most: list them.", count=MOST_LEVELS)
    return [index * step for index in range(count)]
