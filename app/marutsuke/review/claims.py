"""Graders' expiring holds on tasks. Taking one never waits for the planner.

Every answer that is graded passes through here, so the statements are built once.
"""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Executable,
    Select,
    bindparam,
    case,
    exists,
    func,
    select,
    update,
)
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import Moment, find, now
from marutsuke.errors import ConflictError
from marutsuke.exams.models import Batch
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import lock_question
from marutsuke.review import qualifying, teams
from marutsuke.review.models import AUDIT_HOLD, HOLD, OFFLINE_HOLD, PLANNED, Task

WAIT_FOR_ANOTHER = timedelta(days=1)
"""After this, a second opinion that nobody else has taken may go to the first grader."""

_USER, _NOW = bindparam("user", type_=Task.claimed_by.type), bindparam("now", type_=Moment)
_UNTIL = bindparam("until", type_=Moment)
_OPEN = (Task.state == "open") & ~Task.for_lead
_IN_QUEUE = (Task.batch_id == bindparam("batch")) & _OPEN
# Adding 0 keeps the database from walking the whole queue for rows that another index leads to.
_IN_BATCH = (Task.batch_id + 0 == bindparam("batch")) & _OPEN
_MINE = (Task.claimed_by == _USER) & (Task.claimed_until <= _UNTIL)  # Not those taken offline.
_FREE = (Task.claimed_until.is_(None) | (Task.claimed_until < _NOW)) & Task.check_id.is_(None)
_SKIPPED = Task.skipped_by.is_not_distinct_from(_USER)
_OWN_GRADE = Task.first_grader_id.is_not_distinct_from(_USER)


def _holding(*which: ColumnElement[bool], limited: bool = True) -> Executable:
    """One statement that finds and holds tasks, passing over any that another claim has locked."""
    found = select(Task.id).where(*which).with_for_update(skip_locked=True)
    if limited:
        found = found.where(_IN_QUEUE).order_by(Task.position).limit(bindparam("most"))
    else:
        found = found.where(_IN_BATCH)
    # Otherwise Postgres may run the search more than once, and take more than the limit.
    once = found.cte(nesting=True).prefix_with("MATERIALIZED")
    until = case((Task.selection == "audit", bindparam("audit_until", type_=Moment)), else_=_UNTIL)
    held = update(Task).where(Task.id.in_(select(once.c.id)))
    return held.values(claimed_by=_USER, claimed_until=until).returning(Task.position, Task.id)


_RENEW = _holding(_MINE, limited=False)
_TAKE = _holding(_FREE, ~_OWN_GRADE, ~_SKIPPED)
_TAKE_BLIND = _holding(_FREE, ~_OWN_GRADE, ~_SKIPPED, Task.blind.is_(True))
_TAKE_SKIPPED = _holding(_FREE, ~_OWN_GRADE, _SKIPPED)
_TAKE_OWN = _holding(_FREE, _OWN_GRADE, Task.asked_at <= bindparam("before", type_=Moment))
_OWN_WAITING = select(exists().where(_IN_QUEUE, Task.position <= 0, _OWN_GRADE))
_TAKE_NAMED = _holding(
    _FREE | _MINE, ~Task.blind, Task.id.in_(bindparam("among", expanding=True)), limited=False
)
_TAKE_OFFLINE = _holding(_FREE | _MINE, Task.selection.in_(set(PLANNED) - {"audit"}))


def resume(session: Session, user: User, batch: Batch) -> list[int]:
    """The ids of the tasks that the grader holds, now held for longer."""
    return _hold(session, _RENEW, user, batch)


def take(session: Session, user: User, batch: Batch, count: int) -> list[int]:
    """Free tasks first, then those that the grader skipped, and last looks at their own grades."""
    taken: list[int] = []
    for statement in (_TAKE, _TAKE_SKIPPED):
        taken += _hold(session, statement, user, batch, most=count - len(taken))
        if len(taken) == count:
            return taken
    if session.scalar(_OWN_WAITING, {"user": user.id, "batch": batch.id}):
        alone = all(other.id == user.id for other, _ in teams.team_of(session, batch.question))
        before = now() if alone else now() - WAIT_FOR_ANOTHER
        taken += _hold(session, _TAKE_OWN, user, batch, most=count - len(taken), before=before)
    return taken


def take_blind(session: Session, user: User, batch: Batch, count: int) -> list[int]:
    return _hold(session, _TAKE_BLIND, user, batch, most=count) if count else []


def groupable(user: User, batch: Batch) -> Select[Task]:
    """The tasks that `claim_among` would give this grader now."""
    query = select(Task).where(_IN_QUEUE, _FREE | _MINE, ~Task.blind)
    return query.params(batch=batch.id, user=user.id, now=now(), until=now() + HOLD)


def claim_among(session: Session, user: User, batch: Batch, task_ids: Collection[int]) -> list[int]:
    """For a grid: hold those of these tasks that are still to be had, and are not blind."""
    if not qualifying.is_qualified(session, user, batch.question):
        return []
    held = set(_hold(session, _TAKE_NAMED, user, batch, among=list(task_ids)))
    return [each for each in task_ids if each in held]


def lend(session: Session, user: User, batch: Batch, limit: int) -> list[int]:
    """Hold first marks for grading offline. They stay off the grader's screen meanwhile."""
    if not qualifying.is_qualified(session, user, batch.question):
        return []
    return _hold(session, _TAKE_OFFLINE, user, batch, most=limit, until=now() + OFFLINE_HOLD)


def skip(session: Session, user: User, batch: Batch, task_id: int) -> None:
    """Leave a task to someone else. It is never replaced by another."""
    _let_go(session, batch, Task.id == task_id, Task.claimed_by == user.id, skipped_by=user.id)


def pass_to_lead(session: Session, user: User, batch: Batch, task_id: int, note: str) -> None:
    """The task itself moves, so a draw is never replaced and stays blind. Safe to repeat."""
    lock_question(session, batch.question_id)
    task = session.get(Task, task_id, with_for_update=True)
    if task and task.passed_by == user.id and task.state != "open":
        return
    if not task or task.claimed_by != user.id or task.state != "open":
        raise ConflictError("You can pass on only an answer that is waiting for your grade.")
    task.for_lead, task.passed_by, task.note, task.claimed_until = True, user.id, note, None
    if task.check_id:
        task.state = "superseded"  # Its score is known. The note is on the marker's page.
    jobs.request_plan(session, batch.question_id, batch.id)


def release(session: Session, batch: Batch, user_id: int, *, offline_too: bool = True) -> None:
    longest = now() + (OFFLINE_HOLD if offline_too else HOLD)
    _let_go(session, batch, Task.claimed_by == user_id, Task.claimed_until <= longest)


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


def _hold(
    session: Session, statement: Executable, user: User, batch: Batch, **values: Any
) -> list[int]:
    moment = now()
    times = {"now": moment, "until": moment + HOLD, "audit_until": moment + AUDIT_HOLD}
    rows = session.connection().execute(
        statement, {"user": user.id, "batch": batch.id} | times | values
    )
    return [task_id for _, task_id in sorted(rows.all())]


def _let_go(session: Session, batch: Batch, *which: ColumnElement[bool], **values: int) -> None:
    lock_question(session, batch.question_id)
    # A check answer was made for its holder, and goes to nobody else.
    state = case((Task.check_id.is_(None), "open"), else_="withdrawn")
    session.execute(
        update(Task)
        .filter_by(batch_id=batch.id, state="open")
        .where(*which)
        .values(claimed_until=None, state=state, **values),
        execution_options={"synchronize_session": False},
    )
    jobs.request_plan(session, batch.question_id, batch.id)
