"""Turning the items that a teacher sent into the rubric's next version."""

import math
from collections import Counter
from collections.abc import Sequence

from marutsuke.errors import InputError
from marutsuke.fields import located
from marutsuke.questions.rubrics import Level, RubricItem, StoredRubric
from marutsuke.questions.schemas import MOST_LEVELS, ItemIn, LevelIn


def build_rubric(items: Sequence[ItemIn], previous: StoredRubric, version: int) -> StoredRubric:
    key, count = Counter(item.key for item in items).most_common(1)[0]
    if count > 1:
        raise InputError("Two rubric items have the key “{key}”.", key=key)
    old_levels = {item.key: item.levels for item in previous.items}
    built = []
    for item in items:
        try:
            levels = _identify(_levels(item), old_levels.get(item.key, ()), version)
        except InputError as error:
            raise located(item.title or item.key, error) from None
        built.append(RubricItem(item.key, levels, item.title, item.description))
    return StoredRubric(tuple(built))


def wording_differs(old: StoredRubric, new: StoredRubric) -> bool:
    """Whether an item or level that both have is described differently."""
    before, after = _wording(old), _wording(new)
    return any(before[key] != after[key] for key in before.keys() & after.keys())


def levels_were_guessed(items: Sequence[ItemIn], old: StoredRubric) -> bool:
    """Whether an item has more or fewer levels than before, with no ids to say which is which."""
    counts = {item.key: len(item.levels) for item in old.items}
    return any(
        counts.get(item.key, len(levels)) != len(levels) and not any(level.id for level in levels)
        for item, levels in zip(items, map(_levels, items), strict=True)
    )


def _wording(rubric: StoredRubric) -> dict[tuple[str, str], str]:
    items = {(item.key, ""): f"{item.title}\n{item.description}" for item in rubric.items}
    return items | {(i.key, level.id): level.label for i in rubric.items for level in i.levels}


def _levels(item: ItemIn) -> list[LevelIn]:
    if item.levels is None:
        if item.max_points is None:
            raise InputError("Give the item's max_points, or its levels.")
        return [LevelIn(points=points) for points in _steps(item.max_points)]
    levels = [
        level if isinstance(level, LevelIn) else LevelIn(points=level) for level in item.levels
    ]
    levels.sort(key=lambda level: level.points)
    if len({level.points for level in levels}) < len(levels):
        raise InputError("Two levels are worth the same points.")
    if item.max_points is not None and not math.isclose(item.max_points, levels[-1].points):
        raise InputError(
            "max_points is {maximum}, but the highest level is worth {points}.",
            maximum=f"{item.max_points:g}",
            points=f"{levels[-1].points:g}",
        )
    return levels


def _steps(maximum: float) -> list[float]:
    """Whole points up to the maximum; halves if it ends in a half; otherwise all or nothing."""
    step = next((step for step in (1, 0.5) if maximum % step == 0), maximum)
    count = round(maximum / step) + 1
    if count > MOST_LEVELS:
        raise InputError("An item can have {count} levels at most: list them.", count=MOST_LEVELS)
    return [index * step for index in range(count)]


def _identify(levels: list[LevelIn], old: Sequence[Level], version: int) -> tuple[Level, ...]:
    """Decide which old level each new one continues, since its grades go with it."""
    ids = [level.id for level in levels]
    named = [level_id for level_id in ids if level_id]
    if len(set(named)) < len(named) or not set(named) <= {level.id for level in old}:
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
