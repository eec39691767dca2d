"""Keeping a batch's tasks in step with the plan.

A queue can hold 100,000 tasks. It is compared with the plan without a lock, and only the
difference is applied under one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    bindparam,
    delete,
    exists,
    insert,
    select,
    text,
    union,
    update,
)
from sqlalchemy.orm import Session

from marutsuke.db import now
from marutsuke.exams.models import Batch
from marutsuke.review.gradebook import counts_for
from marutsuke.review.marking import lot
from marutsuke.review.models import PLANNED, CheckAnswer, Grade, Planned, Task
from marutsuke.room.models import HelpSetting

_IDS_PER_STATEMENT = 10_000
_LONG_QUEUE = 2_000


@dataclass(frozen=True)
class Offer:
    unit_id: int
    size: int
    spared: list[str]
    selection: Planned


@dataclass
class Changes:
    last_grade_id: int
    """The last grade that the plan knew of."""
    added: list[tuple[int, Offer]] = field(default_factory=list)
    """Each with its position."""
    adjusted: list[dict[str, int]] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)
    pointless: Sequence[int] = ()
    """Tasks about a grade that has been retired."""


def compare(session: Session, batch: Batch, offers: Sequence[Offer], last_grade_id: int) -> Changes:
    """What would make these the batch's open tasks, in this order. It only reads."""
    columns = Task.unit_id, Task.id, Task.position, Task.size, Task.spared, Task.selection
    query = select(*columns, Task.blind, _in_hand(batch))
    rows = session.execute(
        query.filter_by(batch_id=batch.id, state="open").where(Task.selection.in_(PLANNED))
    )
    existing = {row[0]: row[1:] for row in rows}
    changes, position = Changes(last_grade_id), 0
    for each in offers:
        position += 1
        if task := existing.get(each.unit_id):
            task_id, stood_at, size, spared, selection, blind, held = task
            if held or (spared, selection, blind) == (
                each.spared,
                each.selection,
                _is_blind(batch, each),
            ):
                # Moving only what is out of order spares a long queue from being rewritten.
                position = max(position, stood_at)
                if (position, each.size) != (stood_at, size):
                    changes.adjusted.append(
                        {"task": task_id, "position": position, "size": each.size}
                    )
                del existing[each.unit_id]
                continue
        changes.added.append((position, each))
    changes.dropped = [task[0] for task in existing.values()]
    about = select(Task.id).filter_by(batch_id=batch.id, state="open")
    about = about.join(Grade, Grade.id == Task.first_grade_id)
    changes.pointless = session.scalars(about.where(Grade.era != batch.era)).all()
    return changes


def apply(session: Session, batch: Batch, changes: Changes) -> None:
    """The caller holds the question's lock. A task that somebody has taken stays as it is."""
    for ids in _chunks(changes.dropped):
        unwanted = (Task.id.in_(ids), Task.state == "open", ~Task.for_lead)
        session.execute(delete(Task).where(*unwanted, Task.claimed_by.is_(None)))
        session.execute(
            update(Task)
            .where(*unwanted, Task.claimed_until.is_(None) | (Task.claimed_until <= now()))
            .values(state="withdrawn", claimed_until=None),
            execution_options={"synchronize_session": False},
        )
    for ids in _chunks(changes.pointless):
        closed = update(Task).where(Task.id.in_(ids))
        session.execute(closed.values(state="superseded", claimed_until=None))
    if changes.adjusted:
        move = update(Task).where(Task.id == bindparam("task"))
        session.connection().execute(move, changes.adjusted)
    if changes.added:
        _add(session, batch, changes)


def outdate(session: Session, batch: Batch) -> None:
    """Stop the saves that are made from what graders have on their screens now."""
    session.execute(update(Task).filter_by(batch_id=batch.id).values(version=Task.version + 1))


def has_open(session: Session, batch: Batch) -> bool:
    """Whether people still owe the batch something. It never waits for a check answer."""
    waiting = exists().where(
        Task.batch_id == batch.id, Task.state == "open", Task.check_id.is_(None)
    )
    return bool(session.scalar(select(waiting)))


def held_units(session: Session, batch: Batch) -> Sequence[int]:
    """The units, outside the audit, whose first mark people have in hand."""
    query = select(Task.unit_id).filter_by(batch_id=batch.id, state="open")
    query = query.where(Task.selection.in_(PLANNED), Task.selection != "audit")
    return session.scalars(query.where(_in_hand(batch))).all()


def kept_secret(batch: Batch) -> CompoundSelect[int]:
    """The units whose grade no marker may be shown: it may be asked of them blind."""
    return union(
        select(CheckAnswer.unit_id).filter_by(question_id=batch.question_id),
        select(Task.unit_id).filter_by(batch_id=batch.id, state="open", blind=True),
    )


def _in_hand(batch: Batch) -> ColumnElement[bool]:
    """What a person found hard enough to skip or pass on stays with people.

    So does what may have come with the model's suggestion: it could never be drawn blind.
    """
    suggesting = exists().where(
        HelpSetting.question_id == batch.question_id, HelpSetting.suggestions
    )
    shown = Task.claimed_by.is_not(None) & ~Task.blind & (Task.selection != "random") & suggesting
    return Task.for_lead | Task.skipped_by.is_not(None) | (Task.claimed_until > now()) | shown


def _is_blind(batch: Batch, offered: Offer) -> bool:
    share = batch.question.marking.blind_share
    always = offered.selection in ("audit", "borderline")
    return always or (share > 0 and lot(batch.seed, offered.unit_id) < share)


def _add(session: Session, batch: Batch, changes: Changes) -> None:
    # The next plan, which later grades have asked for, decides about their units.
    since = select(Grade.unit_id).where(counts_for(batch), Grade.id > changes.last_grade_id)
    taken = set(session.scalars(since))
    still_open = select(Task.unit_id).filter_by(batch_id=batch.id, state="open")
    still_open = still_open.where(Task.selection.in_(PLANNED))
    for units in _chunks([each.unit_id for _, each in changes.added]):
        taken.update(session.scalars(still_open.where(Task.unit_id.in_(units))))
    if rows := [
        vars(each) | {"batch_id": batch.id, "position": position, "blind": _is_blind(batch, each)}
        for position, each in changes.added
        if each.unit_id not in taken
    ]:
        session.execute(insert(Task), rows)
    if len(rows) >= _LONG_QUEUE and session.get_bind().dialect.name == "postgresql":
        # Until Postgres knows that the queue is long, it may sort all of it for each claim.
        session.execute(text("ANALYZE (SKIP_LOCKED) tasks, units, answers"))


def _chunks(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    """A database takes only so many parameters at once."""
    return (ids[at : at + _IDS_PER_STATEMENT] for at in range(0, len(ids), _IDS_PER_STATEMENT))
