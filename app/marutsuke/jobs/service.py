"""Asking for work and calling it off. The caller holds the question's lock."""

from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from marutsuke.db import find
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.errors import UserError
from marutsuke.jobs.models import ACTIVE, Failure, Job, JobKind, JobState
from marutsuke.questions.models import Question


def enqueue(
    session: Session,
    kind: JobKind,
    question_id: int,
    batch_id: int | None = None,
    scorer: ScorerChoice | None = None,
) -> Job:
    """`scorer` is the one that the job runs, if it runs any."""
    job = Job(
        kind=kind,
        queue="light" if scorer is None else "model" if scorer.cheap_to_refit else "tuning",
        question_id=question_id,
        batch_id=batch_id,
        generation=find(session, Question, question_id).generation,
        scorer=scorer,
    )
    session.add(job)
    session.flush()
    return job


def request_plan(session: Session, question_id: int, batch_id: int) -> None:
    """One waiting plan is enough: it reads the batch only when it starts."""
    if not jobs_of(session, batch_id, "plan", ["queued"]):
        enqueue(session, "plan", question_id, batch_id)


def jobs_of(
    session: Session, batch_id: int, kind: JobKind, states: Sequence[JobState]
) -> Sequence[Job]:
    query = select(Job).filter_by(batch_id=batch_id, kind=kind).where(Job.state.in_(states))
    return session.scalars(query.order_by(Job.id)).all()


def end(session: Session, job: Job, state: JobState, error: UserError | None = None) -> None:
    job.state = state
    job.failure = Failure.of(error) if error else None
    if job.kind != "plan" and job.batch_id:
        request_plan(session, job.question_id, job.batch_id)
    if state == "done" and job.kind in ("plan", "fit"):
        session.delete(job)  # There is one for every few grades, and nobody looks them up again.
    if state == "done" and job.kind == "plan":
        session.execute(delete(Job).filter_by(batch_id=job.batch_id, kind="plan", state="failed"))


def cancel(session: Session, job: Job) -> None:
    """Its worker, if it has one, notices at the next heartbeat."""
    if job.state in ACTIVE:
        end(session, job, "cancelled", UserError("This was cancelled."))


def cancel_training(session: Session, question_id: int) -> None:
    """Stop fits whose result would be dropped anyway."""
    session.execute(
        update(Job)
        .filter_by(question_id=question_id, kind="fit")
        .where(Job.state.in_(ACTIVE))
        .values(state="cancelled")
    )
