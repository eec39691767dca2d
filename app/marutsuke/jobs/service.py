"""Asking for work and calling it off. The caller holds the question's lock."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, delete, select, update
from sqlalchemy.orm import Session

from marutsuke.db import find
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.errors import UserError
from marutsuke.jobs.models import ACTIVE, Failure, Job, JobKind, JobState, Queue
from marutsuke.questions.models import Question

# Built once, since every grade runs it.
_WAITING = select(Job.id).filter_by(
    batch_id=bindparam("batch_id"), kind=bindparam("kind"), state="queued"
)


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
        queue=_queue_for(kind, scorer),
        question_id=question_id,
        batch_id=batch_id,
        generation=find(session, Question, question_id).generation,
        scorer=scorer,
    )
    session.add(job)
    session.flush()
    return job


def request_plan(session: Session, question_id: int, batch_id: int) -> None:
    request(session, "plan", question_id, batch_id)


def request(session: Session, kind: JobKind, question_id: int, batch_id: int) -> None:
    """One waiting job of a kind is enough: it reads the batch only when it starts."""
    if not session.scalar(_WAITING, {"batch_id": batch_id, "kind": kind}):
        enqueue(session, kind, question_id, batch_id)


def postpone_plan(session: Session, batch_id: int, until: datetime) -> None:
    waiting = update(Job).filter_by(batch_id=batch_id, kind="plan", state="queued")
    session.execute(waiting.values(not_before=until))


def jobs_of(
    session: Session, batch_id: int, kind: JobKind, states: Sequence[JobState]
) -> Sequence[Job]:
    query = select(Job).filter_by(batch_id=batch_id, kind=kind).where(Job.state.in_(states))
    return session.scalars(query.order_by(Job.id)).all()


def end(session: Session, job: Job, state: JobState, error: UserError | None = None) -> None:
    job.state = state
    job.failure = Failure.of(error) if error else None
    if job.kind in ("fit", "calibrate") and job.batch_id:
        request_plan(session, job.question_id, job.batch_id)
    if state != "done" and job.kind in ("fit", "calibrate", "encode"):
        # With no chunk left to wait for, the fit tries by itself, and reports what is wrong.
        _call_off(session, Job.batch_id == job.batch_id, Job.kind == "encode")
    if state == "done" and job.kind == "encode":
        _note_encoding(session, job)
    if state == "done" and job.kind in ("plan", "announce", "rank", "fit"):
        session.delete(job)  # There is one for every few grades, and nobody looks them up again.
    if state == "done" and job.kind == "plan":
        session.execute(delete(Job).filter_by(batch_id=job.batch_id, kind="plan", state="failed"))


def cancel(session: Session, job: Job) -> None:
    """Its worker, if it has one, notices at the next heartbeat."""
    if job.state in ACTIVE:
        end(session, job, "cancelled", UserError("This was cancelled."))


def cancel_training(session: Session, question_id: int) -> None:
    """Stop fits whose result would be dropped anyway."""
    _call_off(session, Job.question_id == question_id, Job.kind.in_(["fit", "encode"]))


def cancel_models(session: Session, question_id: int) -> None:
    """Stop every job that reads answers into a model."""
    _call_off(session, Job.question_id == question_id, Job.scorer.is_not(None))


def _call_off(session: Session, *which: ColumnElement[bool]) -> None:
    session.execute(update(Job).where(*which, Job.state.in_(ACTIVE)).values(state="cancelled"))


def _note_encoding(session: Session, chunk: Job) -> None:
    """The teacher watches the fit, so its progress is that of its chunks."""
    siblings = select(Job.state).filter_by(batch_id=chunk.batch_id, generation=chunk.generation)
    states = session.scalars(siblings.filter_by(kind="encode")).all()
    waiting = update(Job).filter_by(batch_id=chunk.batch_id, queue="model", state="queued")
    session.execute(waiting.values(progress=states.count("done") / len(states)))


def _queue_for(kind: JobKind, scorer: ScorerChoice | None) -> Queue:
    if scorer is None:
        return "light"
    if kind == "encode":
        return "encoding"
    return "model" if scorer.cheap_to_refit else "tuning"
