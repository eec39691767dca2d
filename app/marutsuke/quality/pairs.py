"""Pairs of markings that were not chosen for their outcome.

Second looks are left out: suspected slips differ far more often than other grades do.
"""

from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, aliased

from marutsuke.engine.rubric import Part
from marutsuke.questions.models import Question
from marutsuke.questions.rubrics import Decisions
from marutsuke.review import checks
from marutsuke.review.models import Grade, Task

First, Second = aliased(Grade), aliased(Grade)


class Pair(NamedTuple):
    grade_id: int
    grader_id: int
    unit_id: int
    given: Decisions
    other: Decisions


def double_marked(session: Session, *only: ColumnElement[bool]) -> list[tuple[Pair, Pair]]:
    """Answers that two different people marked, as each of them sees it. The first comes first."""
    rows = session.execute(
        select(Task.unit_id)
        .add_columns(First.id, First.grader_id, First.decisions)
        .add_columns(Second.id, Second.grader_id, Second.decisions)
        .join_from(Task, First, First.id == Task.first_grade_id)
        .join(Second, Second.id == Task.grade_id)
        .where(Task.selection == "double", First.grader_id != Second.grader_id, *only)
    )
    return [
        (Pair(first, one, unit_id, gave, also_gave), Pair(second, other, unit_id, also_gave, gave))
        for unit_id, first, one, gave, second, other, also_gave in rows
    ]


def check_marked(session: Session, question: Question) -> list[Pair]:
    """Marks on check answers, each beside the known score."""
    known = {each.id: each.decisions for each in checks.usable(session, question)}
    rows = session.execute(
        select(Grade.id, Grade.grader_id, Task.unit_id, Grade.decisions, Task.check_id)
        .join_from(Task, Grade, Grade.id == Task.grade_id)
        .where(Task.check_id.in_(known), Grade.era == question.era)
    )
    return [
        Pair(grade_id, grader_id, unit_id, given, known[check_id or 0])
        for grade_id, grader_id, unit_id, given, check_id in rows
    ]


def step_of(part: Part) -> float:
    """The smallest difference between two levels."""
    return min(high - low for item in part.items for low, high in pairwise(item.points))
