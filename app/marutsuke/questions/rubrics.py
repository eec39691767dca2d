"""A rubric as stored. Grades name levels by id, so they outlive a change of points or wording."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from marutsuke.engine.rubric import UNJUDGED, Item, Rubric
from marutsuke.errors import InputError
from marutsuke.questions.text_rules import TextRule

MOST_LEVELS = 101

Decisions = dict[str, str]
"""Level ids by item key, "" for a gap. Under WAIVER, the rules set aside: all, zero or none."""
WAIVER = ""  # No item can have this key.


@dataclass(frozen=True)
class Level:
    id: str
    points: float
    label: str = ""


@dataclass(frozen=True)
class RubricItem:
    key: str
    levels: tuple[Level, ...]
    """From fewest points to most. A deduction's are its occurrences, from none: 0, -1, -2."""
    title: str = ""
    description: str = ""
    aspect: str = ""
    requires: tuple[str, ...] = ()
    requires_any: bool = False
    deduction: float | None = None
    per_occurrence: bool = False
    max_deduction: float | None = None

    @property
    def max_points(self) -> float:
        return max(level.points for level in self.levels)

    @property
    def name(self) -> str:
        return self.title or self.key

    @property
    def engine(self) -> Item:
        points = tuple(abs(level.points) for level in self.levels)
        return Item(self.key, points, bool(self.deduction), self.requires, self.requires_any)

    @property
    def positions(self) -> dict[str, int]:
        """The level that each id stands for. A deduction's last takes in every higher count."""
        positions = {level.id: index for index, level in enumerate(self.levels)}
        if self.deduction:
            last = len(self.levels) - 1
            for count in range(last, MOST_LEVELS):
                for or_more in (False, True):
                    positions[count_id(self.levels[0].id, count, or_more)] = last
        return positions


def count_id(none_id: str, count: int, or_more: bool) -> str:
    """Raising a deduction's limit leaves "3 or more" undecided, and "2" as it was."""
    return f"{none_id}x{count}{'+' * or_more}" if count else none_id


def in_force(broken: Iterable[TextRule], waiver: str | None) -> tuple[TextRule, ...]:
    return tuple(rule for rule in broken if waiver not in ("all", rule.penalty))


class Marks(NamedTuple):
    """What an answer is worth. Shared between equal answers, so never change one."""

    total: float
    scores: dict[str, float]
    """Each judged item's points: 0 if its condition failed, negative if it deducts."""
    decisions: Decisions
    """The levels behind those points; none if a rule gave them."""
    subtotals: dict[str, float]
    """By aspect, before the cap, the text rules and the floor."""
    broken_rules: tuple[TextRule, ...]
    """Without those that a teacher has set aside."""
    zeroed: bool
    """Whether a rule gives it 0, whatever its items are worth."""
    complete: bool
    """Whether no judgement is missing. Until then the total is of the items judged so far."""


@dataclass(frozen=True)
class StoredRubric:
    items: tuple[RubricItem, ...]
    rules: tuple[TextRule, ...] = ()
    floor: float = 0.0
    cap: float | None = None

    @cached_property
    def engine(self) -> Rubric:
        """Without the text rules, which can only bring two totals closer together."""
        items = tuple(item.engine for item in self.items)
        binds = self.cap is not None and self.cap < Rubric(items).total.maximum
        return Rubric(items, self.floor, self.cap if binds else None)

    @cached_property
    def max_points(self) -> float:
        return self.engine.total.maximum

    @cached_property
    def aspects(self) -> dict[str, float]:
        """The most that each aspect can earn, in the order of the items."""
        return self._by_aspect({item.key: item.max_points for item in self.items})

    @cached_property
    def signature(self) -> str:
        """Changes when what a judgement earns does, and not with wording, order or text rules."""
        worth: list[object] = [
            *sorted(
                (item.key, level.id, float(level.points))
                for item in self.items
                for level in item.levels
            ),
            *sorted((i.key, sorted(i.requires), i.requires_any) for i in self.items if i.requires),
        ]
        if self.floor or self.engine.cap:
            worth.append((float(self.floor), float(self.max_points)))
        return hashlib.sha256(repr(worth).encode()).hexdigest()[:16]

    def mark(self, decisions: Decisions, text: str | None) -> Marks:
        """The one way from decisions and an answer's text to its points."""
        return self.tally(self.indices(decisions), self.broken_by(text), decisions.get(WAIVER))

    def broken_by(self, text: str | None) -> tuple[TextRule, ...] | None:
        """None for a blank, to which neither rules nor the floor apply."""
        if not text or text.isspace():
            return None
        return tuple(rule for rule in self.rules if rule.is_broken_by(text))

    def tally(
        self, indices: Sequence[int], broken: Sequence[TextRule] | None, waiver: str | None = None
    ) -> Marks:
        """`mark`, for a caller that has the `indices` and `broken_by` already."""
        rules = in_force(broken or (), waiver)
        zeroed = any(rule.penalty == "zero" for rule in rules)
        scores = dict.fromkeys(self._index, 0.0) if zeroed else self._points(indices)
        lost = sum(rule.penalty for rule in rules if rule.penalty != "zero")
        floor = 0.0 if zeroed or broken is None else self.floor
        total = round(max(floor, min(sum(scores.values()), self.max_points) - lost), 9)
        complete = len(scores) == len(self.items)
        decisions = {} if zeroed else self.decisions(indices)
        return Marks(total, scores, decisions, self._by_aspect(scores), rules, zeroed, complete)

    def decide(self, scores: Mapping[str, float]) -> Decisions:
        """The levels that these points stand for. A deduction may be written without its minus.

        An item whose condition failed is marked as unjudged unless it has points: a 0 there need
        not mean that anybody looked at it, and an earlier grade of it has been taken back.
        """
        decisions = {key: self._level_worth(key, points).id for key, points in scores.items()}
        for item in self.items:
            if item.requires and not scores.get(item.key):
                unjudged = decisions | {item.key: ""}
                decisions = unjudged if item.key in self.scores(unjudged) else decisions
        return decisions

    def waive(self, decisions: Decisions, text: str | None, rules: bool | None) -> Decisions:
        """A teacher's own decisions, with all text rules set aside, or none.

        By default only a rule that gives this text 0 is: the decisions would be pointless under it.
        """
        if rules is not None:
            return decisions | {WAIVER: "all" if rules else "none"}
        return decisions | {WAIVER: "zero"} if self.mark({}, text).zeroed else decisions

    def scores(self, decisions: Decisions) -> dict[str, float]:
        """The points of each item that these decisions settle. Their sum is not the total."""
        return self._points(self.indices(decisions))

    def lapsed(self, decisions: Decisions) -> list[str]:
        """The items that these decisions left as a gap, or gave a level that is gone."""
        return [
            k for k, index in self._index.items() if k in decisions and decisions[k] not in index
        ]

    def indices(self, decisions: Decisions) -> list[int]:
        """Each item's level: the first if its condition has failed; UNJUDGED for a gap."""
        found = [index.get(decisions.get(key, ""), UNJUDGED) for key, index in self._index.items()]
        for column, required, one_is_enough in self._conditions:
            failed = (found[each] == 0 for each in required)
            if all(failed) if one_is_enough else any(failed):
                found[column] = 0
        return found

    def decisions(self, indices: Iterable[int]) -> Decisions:
        return {
            item.key: item.levels[index].id
            for item, index in zip(self.items, indices, strict=True)
            if index != UNJUDGED
        }

    @cached_property
    def _index(self) -> dict[str, dict[str, int]]:
        return {item.key: item.positions for item in self.items}

    @cached_property
    def _conditions(self) -> list[tuple[int, list[int], bool]]:
        columns = {item.key: column for column, item in enumerate(self.items)}
        return [
            (columns[item.key], [columns[key] for key in item.requires], item.requires_any)
            for item in self.items
            if item.requires
        ]

    def _points(self, indices: Sequence[int]) -> dict[str, float]:
        return {
            item.key: item.levels[index].points
            for item, index in zip(self.items, indices, strict=True)
            if index != UNJUDGED
        }

    def _by_aspect(self, scores: Mapping[str, float]) -> dict[str, float]:
        sums: dict[str, float] = {}
        for item in self.items:
            if item.aspect:
                sums[item.aspect] = round(sums.get(item.aspect, 0) + scores.get(item.key, 0.0), 9)
        return sums

    def _level_worth(self, key: str, points: float) -> Level:
        item = next((item for item in self.items if item.key == key), None)
        if item is None:
            raise InputError(
                "The rubric has no item “{key}”. Its items are: {keys}.",
                key=key,
                keys=", ".join(self._index),
            )
        for level in item.levels:
            if math.isclose(level.points, -abs(points) if item.deduction else points, abs_tol=1e-9):
                return level
        raise InputError(
            "Item “{key}” cannot score {points}. Its levels are: {allowed}.",
            key=key,
            points=f"{points:g}",
            allowed=", ".join(f"{level.points:g}" for level in item.levels),
        )
