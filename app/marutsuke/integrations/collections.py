"""A question's open batch, in which single answers collect until it is closed."""

from dataclasses import replace
from datetime import UTC, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import now
from marutsuke.errors import InputError
from marutsuke.exams import intake
from marutsuke.exams.batches import unreleased_batches
from marutsuke.exams.models import Batch
from marutsuke.exams.schemas import AnswerIn
from marutsuke.exams.service import create_exam
from marutsuke.integrations.models import Closing
from marutsuke.integrations.schemas import Schedule
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import Question, lock_question


def submit(session: Session, user: User, question: Question, answer: AnswerIn) -> None:
    """A student's second answer replaces their first while the batch is open."""
    lock_question(session, question.id)
    _keep_schedule(session, question.id)
    batch = open_batch_of(session, question.id) or _open(session, question)
    intake.put_answers(session, user, batch, [answer])


def open_batch_of(session: Session, question_id: int) -> Batch | None:
    batches = unreleased_batches(session, question_id)
    return next((batch for batch in batches if batch.policy.collecting), None)


def close(session: Session, question_id: int) -> Batch | None:
    """From here on it is a batch like any other. The caller holds the question's lock."""
    batch = open_batch_of(session, question_id)
    if batch:
        batch.policy, batch.revised_at = replace(batch.policy, collecting=False), now()
        jobs.request_plan(session, question_id, batch.id)
    return batch


def closing_of(session: Session, question_id: int) -> Closing | None:
    return session.scalar(select(Closing).filter_by(question_id=question_id))


def set_schedule(session: Session, question_id: int, schedule: Schedule) -> None:
    lock_question(session, question_id)
    _keep_schedule(session, question_id)
    if closing := closing_of(session, question_id):
        session.delete(closing)
        session.flush()
    if schedule.closes_at is None and schedule.every_hours is None:
        return
    first = schedule.closes_at or now() + timedelta(hours=schedule.every_hours or 0)
    if not now() < first < now().replace(year=9000, day=1):
        raise InputError("The closing time must be in the future.")
    session.add(
        Closing(
            question_id=question_id,
            closes_at=first.astimezone(UTC),
            every_hours=schedule.every_hours,
        )
    )


def close_due(session: Session) -> None:
    due = select(Closing.question_id).where(Closing.closes_at <= now())
    for question_id in session.scalars(due.order_by(Closing.question_id)).all():
        lock_question(session, question_id)
        _keep_schedule(session, question_id)


def _keep_schedule(session: Session, question_id: int) -> None:
    closing = closing_of(session, question_id)
    if closing is None or closing.closes_at > now():
        return
    close(session, question_id)
    if closing.every_hours is None:
        session.delete(closing)
        return
    period = timedelta(hours=closing.every_hours)
    closing.closes_at += period * ((now() - closing.closes_at) // period + 1)


def _open(session: Session, question: Question) -> Batch:
    _, (batch,) = create_exam(session, "", [question])
    batch.policy = replace(batch.policy, collecting=True)
    batch.blindness = "shown"  # Its provisional scores are out before any audit.
    return batch
