"""Setting grades side by side under one rubric."""

from collections.abc import Sequence

import numpy as np

from marutsuke.engine.arrays import Ints
from marutsuke.questions.rubrics import Decisions, StoredRubric


def differ(rubric: StoredRubric, first: Decisions, second: Decisions) -> bool:
    """On any item that both have judged."""
    one, other = rubric.scores(first), rubric.scores(second)
    return any(one[key] != other[key] for key in one.keys() & other.keys())


def levels_of(rubric: StoredRubric, decisions: Sequence[Decisions]) -> Ints:
    """(grades, items)."""
    return np.array([*map(rubric.indices, decisions)], int).reshape(-1, len(rubric.items))


def item_names(rubric: StoredRubric) -> dict[str, str]:
    return {item.key: item.name for item in rubric.items}
