"""A fully graded file as the engine sees it, so that its scores can stand in for a teacher."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.rubric import Item, Rubric
from marutsuke.engine.scoring import Pool
from marutsuke.errors import InputError

BLANK = -1
MOST_LEVELS = 1001


@dataclass(frozen=True)
class GradedSet:
    rubric: Rubric
    pool: Pool
    levels: Ints
    """(units, items): the teacher's decisions; the commonest, where identical answers differ."""
    unit_of: Ints
    """For each answer, its row in the pool, or BLANK."""

    @property
    def answers(self) -> int:
        return len(self.unit_of)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.unit_of[self.unit_of != BLANK], minlength=len(self.levels))

    def grades_on(self, rows: Ints) -> Ints:
        """What a scorer may know once the teacher has graded these rows."""
        graded = self.rubric.unjudged(len(self.levels))
        graded[rows] = self.levels[rows]
        return graded


def graded_set(
    texts: Sequence[str],
    points: Floats,
    keys: Sequence[str],
    language: str,
    outside: Floats | None = None,
) -> GradedSet:
    """Merge answers that are equal after trimming. `points` is shaped (answers, items).

    An item's levels are taken to be zero and the points that occur in it. One whose points are
    all zero or less is a deduction.
    """
    items = tuple(_item(key, column) for key, column in zip(keys, points.T, strict=True))
    if all(item.deducts for item in items):
        raise InputError("Column “{column}”: a score must be zero or more.", column=keys[0])
    levels = np.column_stack(
        [
            np.searchsorted(item.points, abs(each))
            for item, each in zip(items, points.T, strict=True)
        ]
    )
    members: dict[str, list[int]] = defaultdict(list)
    for answer, text in enumerate(texts):
        if text.strip():
            members[text.strip()].append(answer)
    if not members:
        raise InputError("Every answer is blank.")
    unit_of = np.full(len(texts), BLANK)
    commonest = []
    for unit, answers in enumerate(members.values()):
        unit_of[answers] = unit
        commonest.append(Counter(map(tuple, levels[answers])).most_common(1)[0][0])
    firsts = [answers[0] for answers in members.values()]
    pool = Pool(list(members), language, outside=None if outside is None else outside[firsts])
    return GradedSet(Rubric(items), pool, np.array(commonest), unit_of)


def _item(key: str, points: Floats) -> Item:
    deducts = bool(points.min(initial=0) < 0 and points.max() <= 0)
    levels = np.union1d(abs(points) if deducts else points, [0.0])
    if levels[0] < 0 or not np.isfinite(levels).all():
        raise InputError("Column “{column}”: a score must be zero or more.", column=key)
    if len(levels) > MOST_LEVELS:
        raise InputError(
            "Column “{column}” has more than {most} different scores.", column=key, most=MOST_LEVELS
        )
    return Item(key, tuple(levels.tolist()) if len(levels) > 1 else (0.0, 1.0), deducts)
