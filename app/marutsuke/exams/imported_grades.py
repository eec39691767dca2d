"""Grades that arrive together with their answers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import true
from sqlalchemy.orm import Session

from marutsuke.exams.models import Batch
from marutsuke.questions.rubrics import Decisions
from marutsuke.review.gradebook import load_gradebook
from marutsuke.review.grades import NewGrade
from marutsuke.review.models import Grade


class Scored(NamedTuple):
    answer_id: int
    unit_id: int | None
    decisions: Decisions
    is_new: bool
    """False for an answer that was here before, with the same text."""


def imported_grades(session: Session, batch: Batch, scored: Sequence[Scored]) -> list[NewGrade]:
    """Each stands for its own answer, and for its unit too if no other grade disagrees.

    An unchanged answer that has a grade keeps it: the file's may be older than the one given here.
    """
    relevant = Grade.unit_id == scored[0].unit_id if len(scored) == 1 else true()
    gradebook = load_gradebook(session, batch, relevant)
    by_unit: defaultdict[int | None, list[Scored]] = defaultdict(list)
    for each in scored:
        if each.is_new or not gradebook.latest(each.answer_id, each.unit_id):
            by_unit[each.unit_id].append(each)
    imported = []
    for unit_id, group in by_unit.items():
        agree = all(each.decisions == group[0].decisions for each in group)
        shares = agree and unit_id is not None and unit_id not in gradebook.units
        for index, each in enumerate(group):
            imported.append(
                NewGrade(unit_id, each.answer_id, each.decisions, shared=shares and index == 0)
            )
    return imported
