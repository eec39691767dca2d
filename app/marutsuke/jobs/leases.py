"""How workers take jobs, keep them, and lose them when they die."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from functools import cache

from sqlalchemy import ColumnElement, Select, bindparam, exists, select, update
from sqlalchemy.orm import Session, aliased

from marutsuke.db import now
from marutsuke.errors import UserError
from marutsuke.jobs import service
from marutsuke.jobs.models import ACTIVE, Job, Queue
from marutsuke.questions.models import lock_question

LEASE = timedelta(seconds=15)
RESEND_AFTER = timedelta(seconds=3)
MOST_ATTEMPTS = 4
_TRAINING = ("fit", "calibrate")


def next_ready(session: Session, queue: Queue) -> int | None:
    return session.scalar(_next_ready(), {"queue": queue})


def take_unsent(session: Session, drained: Collection[Queue]) -> Sequence[tuple[int, Queue]]:
    """Mark as sent the jobs that a broker was never given, or has lost.

    A job counts as lost if it has not started although the broker's queue is `drained`.
    """
    due = session.scalars(_unsent(), {"drained": drained, "before": now() - RESEND_AFTER}).all()
    if not due:
        return []
    taken = update(Job).where(Job.id.in_(due)).values(sent_at=now()).returning(Job.id, Job.queue)
    return [(job_id, queue) for job_id, queue in session.execute(taken)]


def start(session: Session, job_id: int) -> Job | None:
    """Take the job, unless it has been taken, called off, or must wait for another."""
    job = _locked(session, job_id)
    if job is None:
        return None
    job.sent_at = None
    if not session.scalar(select(exists().where(Job.id == job_id, _ready()))):
        return None
    job.state, job.lease_until = "running", now() + LEASE
    job.attempts += 1
    return job


def renew(session: Session, job: Job, progress: float) -> bool:
    """Extend the lease. False if this attempt no longer holds it."""
    renewed = session.scalar(
        update(Job)
        .filter_by(id=job.id, state="running", attempts=job.attempts)
        .values(lease_until=now() + LEASE, progress=progress)
        .returning(Job.id)
    )
    return renewed is not None


def held(session: Session, job: Job) -> Job | None:
    """The job's row, with its question locked, if this attempt still holds it."""
    row = _locked(session, job.id)
    return row if row and (row.state, row.attempts) == ("running", job.attempts) else None


def give_back(session: Session, job: Job) -> None:
    """After a crash: try again, up to a limit, since the job itself may be the cause."""
    if job.attempts < MOST_ATTEMPTS:
        job.state = "queued"
        return
    error = UserError(
        "The work stopped {count} times before it finished. "
        "The server may be short of memory; its log has the details.",
        count=job.attempts,
    )
    service.end(session, job, "failed", error)


def recover_one(session: Session) -> None:
    """Give back a job whose worker has gone silent."""
    lapsed = select(Job.id).filter_by(state="running").where(Job.lease_until < now())
    job_id = session.scalar(lapsed.limit(1))
    job = _locked(session, job_id) if job_id else None
    if job and session.scalar(lapsed.filter_by(id=job.id)):
        give_back(session, job)


def _locked(session: Session, job_id: int) -> Job | None:
    question_id = session.scalar(select(Job.question_id).filter_by(id=job_id))
    if question_id is None:
        return None
    lock_question(session, question_id)
    return session.scalar(select(Job).filter_by(id=job_id))


@cache  # Workers ask twenty times a second, so their statements are built once.
def _next_ready() -> Select[int]:
    query = select(Job.id).filter_by(queue=bindparam("queue")).where(_ready())
    return query.order_by(Job.id).limit(1)


@cache
def _unsent() -> Select[int]:
    lost = Job.queue.in_(bindparam("drained", expanding=True)) & (Job.sent_at < bindparam("before"))
    query = select(Job.id).where(_ready(), Job.sent_at.is_(None) | lost)
    return query.with_for_update(skip_locked=True, of=Job)


@cache
def _ready() -> ColumnElement[bool]:
    """A question runs one job of a kind at a time, and only one that trains its model.

    Chunks run side by side, and their batch's training waits for them.
    """
    other = aliased(Job)
    rivals = (other.kind == Job.kind) | (other.kind.in_(_TRAINING) & Job.kind.in_(_TRAINING))
    busy = exists().where(other.question_id == Job.question_id, other.state == "running", rivals)
    encoding = exists().where(
        other.batch_id == Job.batch_id, other.kind == "encode", other.state.in_(ACTIVE)
    )
    free = (Job.kind == "encode") | (~busy & ~(Job.kind.in_(_TRAINING) & encoding))
    due = Job.not_before.is_(None) | (Job.not_before <= bindparam(None, callable_=now))
    return (Job.state == "queued") & due & free
