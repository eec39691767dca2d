"""Releasing a batch, taking that back, and deleting one."""

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from marutsuke.db import now
from marutsuke.errors import ConflictError
from marutsuke.exams import progress
from marutsuke.exams.batches import unreleased_batches
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer, Batch, Exam, Unit
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import lock_question
from marutsuke.review.gradebook import last_grade_id
from marutsuke.review.models import Grade


def release(session: Session, batch: Batch) -> None:
    """Make the results final. Later rubrics and other batches' grades no longer change them."""
    lock_question(session, batch.question_id)
    if batch.released:
        return
    if progress.describe(session, load_ledger(session, batch)).state != "done":
        raise ConflictError("This batch cannot be released until its grading is finished.")
    batch.released_rubric = batch.question.rubric_version
    batch.released_through = last_grade_id(session, batch.question_id)
    batch.released_at = batch.revised_at = now()


def reopen(session: Session, batch: Batch) -> None:
    lock_question(session, batch.question_id)
    batch.released_rubric = batch.released_through = batch.released_at = None
    batch.revised_at = now()
    jobs.request_plan(session, batch.question_id, batch.id)


def delete_batch(session: Session, batch: Batch) -> None:
    """Remove a batch, its answers, and those of its grades that no other mark rests on."""
    question_id = batch.question_id
    lock_question(session, question_id)
    if batch.released:
        raise ConflictError("A released batch cannot be deleted. Reopen it first.")
    others = select(Answer.unit_id).join(Batch).where(Batch.id != batch.id, Batch.era == batch.era)
    session.execute(
        update(Grade)
        .filter_by(batch_id=batch.id, shared=True)
        .where(Grade.unit_id.in_(others.where(Batch.question_id == question_id)))
        .values(batch_id=None, answer_id=None)
    )
    session.execute(delete(Batch).filter_by(id=batch.id))
    emptied = ~exists().where(Batch.exam_id == Exam.id)
    session.execute(delete(Exam).filter_by(id=batch.exam_id).where(emptied))
    session.execute(
        delete(Unit).where(
            Unit.question_id == question_id,
            ~exists().where(Answer.unit_id == Unit.id),
            ~exists().where(Grade.unit_id == Unit.id),
        )
    )
    batch.question.generation += 1  # Its models learnt from grades that are gone.
    for other in unreleased_batches(session, question_id):
        jobs.request_plan(session, question_id, other.id)
