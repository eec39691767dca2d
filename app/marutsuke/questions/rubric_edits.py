"""Turning the items that a teacher sent into the rubric's next version."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from marutsuke.errors import InputError
from marutsuke.fields import located
from marutsuke.questions.rubrics import MOST_LEVELS, Level, RubricItem, StoredRubric, count_id
from marutsuke.questions.schemas import ItemIn, LevelIn, QuestionChange, QuestionIn, RuleIn
from marutsuke.questions.text_rules import TextRule, last_words

Items = tuple[RubricItem, ...]


def build_rubric(
    body: QuestionIn | QuestionChange, history: Sequence[StoredRubric] = ()
) -> StoredRubric:
    """The version after those in `history`. What the body leaves out stays as it was."""
    previous = history[-1] if history else StoredRubric(())
    sent = body.model_fields_set
    rubric = StoredRubric(
        items=_undone(_items(body.items, history), history) if body.items else previous.items,
        rules=tuple(map(_rule, body.rules)) if "rules" in sent else previous.rules,
        floor=float(body.floor) if "floor" in sent else previous.floor,
        cap=body.cap if "cap" in sent else previous.cap,
    )
    if rubric.floor >= rubric.max_points:
        raise InputError(
            "The lowest total must be less than the highest, which is {maximum}.",
            maximum=f"{rubric.max_points:g}",
        )
    return rubric


def wording_differs(old: StoredRubric, new: StoredRubric) -> bool:
    """Whether an item or level that both have is described differently."""
    before, after = _wording(old), _wording(new)
    return any(before[key] != after[key] for key in before.keys() & after.keys())


def levels_were_guessed(items: Sequence[ItemIn], old: StoredRubric) -> bool:
    """Whether an item has more or fewer levels than before, with no ids to say which is which."""
    counts = {item.key: len(item.levels) for item in old.items}
    items = [item for item in items if not item.deduction]
    return any(
        counts.get(item.key, len(levels)) != len(levels) and not any(level.id for level in levels)
        for item, levels in zip(items, map(_levels, items), strict=True)
    )


def _wording(rubric: StoredRubric) -> dict[tuple[str, str], str]:
    items = {(item.key, ""): f"{item.title}\n{item.description}" for item in rubric.items}
    return items | {(i.key, level.id): level.label for i in rubric.items for level in i.levels}


def _undone(items: Items, history: Sequence[StoredRubric]) -> Items:
    """Putting back just what was deleted brings back its ids, and so its grades and its audit."""

    def as_in(old: Items) -> Iterator[RubricItem]:
        for item, was in zip(items, old, strict=False):
            ids = [level.id for level in was.levels]
            levels = (
                replace(level, id=old_id) if level.id.startswith(f"{len(history) + 1}.") else level
                for level, old_id in zip_longest(item.levels, ids[: len(item.levels)])
            )
            yield replace(item, levels=tuple(levels))

    same_size = (old.items for old in reversed(history) if len(old.items) == len(items))
    return next((old for old in same_size if tuple(as_in(old)) == old), items)


def _items(items: Sequence[ItemIn], history: Sequence[StoredRubric]) -> Items:
    key, count = Counter(item.key for item in items).most_common(1)[0]
    if count > 1:
        raise InputError("Two rubric items have the key “{key}”.", key=key)
    if all(item.deduction for item in items):
        raise InputError("A rubric needs an item that earns points.")
    version = len(history) + 1
    old = {(i.key, bool(i.deduction)): i.levels for last in history[-1:] for i in last.items}
    used = {
        (i.key, level.id)
        for each in history
        for i in each.items
        if not i.deduction
        for level in i.levels
    }
    built: dict[str, RubricItem] = {}
    try:
        most = 0.0
        for item in items:
            most += 0 if item.deduction else _levels(item)[-1].points
        for item in items:
            before = old.get((item.key, bool(item.deduction)), ())
            if item.deduction:
                levels = _counts(item, item.deduction, most, before, version)
            else:
                known = {level_id for key, level_id in used if key == item.key}
                levels = _identify(_levels(item), before, known, version)
            built[item.key] = RubricItem(
                **item.model_dump(exclude={"max_points", "levels", "requires", "requires_any"}),
                levels=levels,
                requires=_requirements(item, levels, built),
                requires_any=item.requires_any and len(set(item.requires)) > 1,
            )
    except InputError as error:
        raise located(item.title or item.key, error) from None
    return tuple(built.values())


def _requirements(
    item: ItemIn, levels: Sequence[Level], earlier: Mapping[str, RubricItem]
) -> tuple[str, ...]:
    for key in item.requires:
        if key not in earlier or earlier[key].deduction:
            raise InputError(
                "It can depend only on an item above it that earns points, and “{key}” is not one.",
                key=key,
            )
        if levels[0].points or earlier[key].levels[0].points:
            raise InputError(
                "To depend on “{name}”, both items need a level worth 0.", name=earlier[key].name
            )
    return tuple(key for key in earlier if key in item.requires)


def _counts(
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


def _rule(rule: RuleIn) -> TextRule:
    if rule.kind.endswith("_length") != (rule.length is not None):
        raise InputError("A rule on length needs a length, and no other rule takes one.")
    if (rule.kind == "ending") != bool(rule.endings) or not all(map(last_words, rule.endings)):
        raise InputError("A rule on the ending needs words to end in, and no other rule takes any.")
    return TextRule(**rule.model_dump(exclude={"endings"}), endings=tuple(rule.endings))


def _levels(item: ItemIn) -> list[LevelIn]:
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


def _steps(maximum: float) -> list[float]:
    """Whole points up to the maximum; halves if it ends in a half; otherwise all or nothing."""
    step = next((step for step in (1, 0.5) if maximum % step == 0), maximum)
    count = round(maximum / step) + 1
    if count > MOST_LEVELS:
        raise InputError("An item can have {count} levels at most: list them.", count=MOST_LEVELS)
    return [index * step for index in range(count)]


def _identify(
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
