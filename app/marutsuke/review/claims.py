"""Graders' expiring holds on tasks. Taking one never waits for the planner."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, case, func, literal, select, update
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import Moment, find, now
from marutsuke.exams.models import Batch
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import lock_question
from marutsuke.review.models import Task

HOLD = timedelta(minutes=10)
AUDIT_HOLD = timedelta(minutes=2)  # An abandoned draw holds up the proof.


def claim(
    session: Session, user: User, batch: Batch, limit: int, have: Collection[int] = ()
) -> Sequence[Task]:
    """The grader's own tasks first, then free ones, and last those that they skipped.

    The tasks that they `have` are left out, and held for longer.
    """
    unlocked = (
        select(Task.id).filter_by(batch_id=batch.id, state="open").with_for_update(skip_locked=True)
    )
    mine = (Task.claimed_by == user.id) & Task.claimed_until.is_not(None)
    # On SQLite this first write also takes the lock that makes the rest atomic.
    _hold(session, user, Task.id.in_(unlocked.where(mine)))
    free = unlocked.where(Task.claimed_until.is_(None) | (Task.claimed_until < now()))
    skipped = Task.skipped_by.is_not_distinct_from(user.id)
    taken: list[int] = []
    for candidates in (unlocked.where(mine), free.where(~skipped), free.where(skipped)):
        query = candidates.where(Task.id.not_in(have)).order_by(Task.position)
        taken += session.scalars(query.limit(limit - len(taken)))
    _hold(session, user, Task.id.in_(taken))
    tasks = {task.id: task for task in session.scalars(select(Task).where(Task.id.in_(taken)))}
    return [tasks[task_id] for task_id in taken]


def skip(session: Session, user: User, batch: Batch, task_id: int) -> None:
    """Leave a task to someone else. It is never replaced by another."""
    _let_go(session, batch, Task.id == task_id, Task.claimed_by == user.id, skipped_by=user.id)


def release(session: Session, batch: Batch, user_id: int) -> None:
    _let_go(session, batch, Task.claimed_by == user_id)


def expire_one_batch(session: Session) -> None:
    """Let the planner see holds that ran out: it may no longer need those tasks."""
    lapsed = Task.claimed_until < now()
    if batch_id := session.scalar(select(Task.batch_id).where(lapsed).limit(1)):
        _let_go(session, find(session, Batch, batch_id), lapsed)


def holders(session: Session, batch: Batch) -> list[tuple[User, int]]:
    query = (
        select(User, func.count())
        .join(Task, Task.claimed_by == User.id)
        .where(Task.batch_id == batch.id, Task.claimed_until > now())
        .group_by(User.id)
    )
    return [(user, count) for user, count in session.execute(query)]


def _hold(session: Session, user: User, which: ColumnElement[bool]) -> None:
    until = case(
        (Task.selection == "audit", _moment(AUDIT_HOLD)),
        else_=_moment(HOLD),
    )
    session.execute(
        update(Task).where(which).values(claimed_by=user.id, claimed_until=until),
        execution_options={"synchronize_session": False},
    )


def _moment(ahead: timedelta) -> ColumnElement[datetime]:
    return literal(now() + ahead, Moment)


def _let_go(session: Session, batch: Batch, *which: ColumnElement[bool], **values: int) -> None:
    lock_question(session, batch.question_id)
    session.execute(
        update(Task).filter_by(batch_id=batch.id).where(*which).values(claimed_until=None, **values)
    )
    jobs.request_plan(session, batch.question_id, batch.id)
