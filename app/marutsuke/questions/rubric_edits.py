"""Turning the items that a teacher sent into the rubric's next version."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from marutsuke.errors import InputError
from marutsuke.fields import located
from marutsuke.questions.level_edits import deduction_levels, identify, listed_levels
from marutsuke.questions.rubrics import Level, RubricItem, StoredRubric
from marutsuke.questions.schemas import ItemIn, QuestionChange, QuestionIn, RuleIn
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
        for item, levels in zip(items, map(listed_levels, items), strict=True)
    )


def _wording(rubric: StoredRubric) -> dict[tuple[str, str], str]:
    items = {(item.key, ""): f"{item.title}\n{item.description}" for item in rubric.items}
    return items | {(i.key, level.id): level.label for i in rubric.items for level in i.levels}


def _undone(items: Items, history: Sequence[StoredRubric]) -> Items:
    """Putting back just what was deleted brings back its ids, and so its grades and its audit."""
    new_prefix = f"{len(history) + 1}."

    def is_put_back(item: RubricItem, was: RubricItem) -> bool:
        levels = tuple(
            replace(level, id=old.id) if level.id.startswith(new_prefix) else level
            for level, old in zip(item.levels, was.levels, strict=False)
        )
        return len(item.levels) == len(was.levels) and replace(item, levels=levels) == was

    for old in reversed(history):
        if len(old.items) == len(items) and all(map(is_put_back, items, old.items)):
            return old.items
    return items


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
            most += 0 if item.deduction else listed_levels(item)[-1].points
        for item in items:
            before = old.get((item.key, bool(item.deduction)), ())
            if item.deduction:
                levels = deduction_levels(item, item.deduction, most, before, version)
            else:
                known = {level_id for key, level_id in used if key == item.key}
                levels = identify(listed_levels(item), before, known, version)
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


def _rule(rule: RuleIn) -> TextRule:
    if rule.kind.endswith("_length") != (rule.length is not None):
        raise InputError("A rule on length needs a length, and no other rule takes one.")
    if (rule.kind == "ending") != bool(rule.endings) or not all(map(last_words, rule.endings)):
        raise InputError("A rule on the ending needs words to end in, and no other rule takes any.")
    return TextRule(**rule.model_dump(exclude={"endings"}), endings=tuple(rule.endings))
