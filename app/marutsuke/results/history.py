"""Grades as they are shown: in the points that they were worth when given."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import find
from marutsuke.exams.models import Answer, Batch, Unit
from marutsuke.questions.models import rubric_of
from marutsuke.review.gradebook import counts_for
from marutsuke.review.models import Grade
from marutsuke.review.schemas import GradeOut


def describe(session: Session, batch: Batch, grade: Grade) -> GradeOut:
    rubric = rubric_of(session, batch.question, grade.rubric_version)
    text = find(session, Unit, grade.unit_id).text if grade.unit_id else None
    return GradeOut(
        id=grade.id,
        scores=rubric.scores(grade.decisions),
        total=rubric.mark(grade.decisions, text).total,
        comment=grade.comment,
        selection=grade.selection,
        grader=find(session, User, grade.grader_id).label,
        rubric_version=grade.rubric_version,
        created_at=grade.created_at,
    )


def history(session: Session, batch: Batch, answer: Answer) -> list[GradeOut]:
    """Every grade on an answer, and those on its unit that count for it, oldest first."""
    on_unit = Grade.shared & (Grade.unit_id == answer.unit_id) & counts_for(batch)
    about = (Grade.answer_id == answer.id) | on_unit
    grades = session.scalars(select(Grade).where(about).order_by(Grade.id))
    return [describe(session, batch, grade) for grade in grades]
