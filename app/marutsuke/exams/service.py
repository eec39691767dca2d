"""Finding exams, and putting one together from a course's questions."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.courses import open_course
from marutsuke.accounts.models import CourseRole, User
from marutsuke.db import find, now
from marutsuke.errors import ConflictError, InputError
from marutsuke.exams.batches import empty_batch
from marutsuke.exams.models import Batch, Exam
from marutsuke.questions.models import Question, lock_question


def open_exam(session: Session, user: User, exam_id: int, needs: CourseRole) -> Exam:
    exam = find(session, Exam, exam_id)
    open_course(session, user, exam.course_id, needs)
    return exam


def batches_in(session: Session, exam_id: int) -> Sequence[Batch]:
    """In the order of the exam's questions."""
    return session.scalars(select(Batch).filter_by(exam_id=exam_id).order_by(Batch.id)).all()


def lock_exam(session: Session, exam_id: int, joining: Iterable[Question] = ()) -> Sequence[Batch]:
    """Lock all its questions, and any that are about to join it. Returns its batches."""
    question_ids = session.scalars(select(Batch.question_id).filter_by(exam_id=exam_id))
    for question_id in sorted({*question_ids, *(question.id for question in joining)}):
        lock_question(session, question_id)
    return batches_in(session, exam_id)


def create_exam(
    session: Session, title: str, questions: Sequence[Question], target: float | None = None
) -> tuple[Exam, list[Batch]]:
    """An exam with an empty batch for each question. Without a `target`, each has its own."""
    exam = Exam(course_id=questions[0].course_id, title=title or now().date().isoformat())
    session.add(exam)
    session.flush()
    return exam, add_questions(session, exam, questions, target)


def add_questions(
    session: Session, exam: Exam, questions: Sequence[Question], target: float | None = None
) -> list[Batch]:
    """An empty batch for each. All the exam's questions are locked afterwards."""
    present = lock_exam(session, exam.id, questions)
    if any(batch.released for batch in present):
        raise ConflictError("This exam has been released. Reopen it to change it.")
    asked = {batch.question_id for batch in present}
    batches = []
    for question in questions:
        if question.course_id != exam.course_id:
            raise InputError("“{title}” belongs to another course.", title=question.title)
        if question.id in asked:
            raise InputError("An exam can ask “{title}” only once.", title=question.title)
        asked.add(question.id)
        batch = empty_batch(question)
        batch.exam, batch.seed = exam, secrets.randbits(31)
        if target is not None:
            batch.policy = replace(batch.policy, target=target)
        session.add(batch)
        batches.append(batch)
    session.flush()
    return batches
