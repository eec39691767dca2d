"""Second opinions on a grade: double marking and second looks.

Each is a blind task about a first grade. Its own grade changes no result: where the two differ, a
task for the lead is opened, and only the lead's grade stands.
"""

from collections.abc import Sequence
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, exists, insert, select, update
from sqlalchemy.orm import Session, aliased

from marutsuke.db import find, now
from marutsuke.exams.models import Batch
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import Decisions
from marutsuke.review.comparing import differ
from marutsuke.review.grades import NewGrade
from marutsuke.review.marking import lot
from marutsuke.review.models import PLANNED, SECOND_OPINIONS, Grade, Task

_look = aliased(Task)
LOOKED_AT: ColumnElement[bool] = exists().where(
    _look.first_grade_id == Grade.id, (_look.state == "open") | _look.grade_id.is_not(None)
)
"""Of a grade: a second opinion on it has been given, or is waiting."""


def task_for(
    selection: Literal["double", "second_look"],
    first: Grade | Row[*tuple[Any, ...]],
    size: int,
    spared: list[str],
) -> dict[str, object]:
    """The row of a second opinion's task. It goes ahead of first marks, to finish with them."""
    return {
        "batch_id": first.batch_id,
        "unit_id": first.unit_id,
        "size": size,
        "spared": spared,
        "selection": selection,
        "position": 0,
        "blind": True,
        "first_grade_id": first.id,
        "first_grader_id": first.grader_id,
        "asked_at": now(),
    }


def follow_save(
    session: Session, batch: Batch, task: Task, about_it: Sequence[Task], grade: NewGrade
) -> None:
    """After a grade was given or changed. `about_it` are the tasks on the same first grade."""
    if task.selection in SECOND_OPINIONS:
        first = find(session, Grade, task.first_grade_id or 0)
        _compare(session, batch, task, about_it, first.decisions, grade.decisions)
    elif task.selection in PLANNED and about_it:
        for other in about_it:
            other.first_grade_id = task.grade_id
        for look in about_it:
            if look.selection in SECOND_OPINIONS and look.state == "done":
                second = find(session, Grade, look.grade_id or 0)
                _compare(session, batch, look, about_it, grade.decisions, second.decisions)
    elif task.selection in PLANNED and _is_doubled(batch, task.unit_id):
        first = find(session, Grade, task.grade_id or 0)
        session.execute(insert(Task), [task_for("double", first, task.size, task.spared)])


def follow_share(session: Session, batch: Batch) -> None:
    """Bring the double marking of what is already graded in line with the question's share."""
    waiting = select(Task).filter_by(batch_id=batch.id, selection="double", state="open")
    for task in session.scalars(waiting.filter_by(claimed_until=None).with_for_update()):
        if not _is_doubled(batch, task.unit_id):
            session.delete(task)
    if not batch.question.marking.double_share:
        return
    marked = (
        select(Grade.id, Grade.batch_id, Grade.unit_id, Grade.grader_id, Task.size, Task.spared)
        .join(Task, Task.grade_id == Grade.id)
        .where(Task.batch_id == batch.id, Task.state == "done", Task.selection.in_(PLANNED))
        .where(Grade.era == batch.era, ~exists().where(_look.first_grade_id == Grade.id))
    )
    if rows := [
        task_for("double", first, first.size, first.spared)
        for first in session.execute(marked)
        if _is_doubled(batch, first.unit_id or 0)
    ]:
        session.execute(insert(Task), rows)


def call_off(session: Session, batch: Batch, *, differences_too: bool) -> None:
    """Go on without the second opinions that are waiting. The first grades stand as they are."""
    selections = [*SECOND_OPINIONS, "settled"] if differences_too else SECOND_OPINIONS
    session.execute(
        update(Task)
        .filter_by(batch_id=batch.id, state="open")
        .where(Task.selection.in_(selections))
        .values(state="superseded", claimed_until=None)
    )
    jobs.request_plan(session, batch.question_id, batch.id)


def _is_doubled(batch: Batch, unit_id: int) -> bool:
    return lot(batch.seed, unit_id) < batch.question.marking.double_share


def _compare(
    session: Session,
    batch: Batch,
    look: Task,
    about_it: Sequence[Task],
    first: Decisions,
    second: Decisions,
) -> None:
    """Open, renew or close the lead's task, according to whether the two grades differ."""
    disagree = differ(rubric_of(session, batch.question), first, second)
    settling = next((t for t in about_it if (t.selection, t.state) == ("settled", "open")), None)
    if settling and disagree:
        settling.version += 1
    elif settling:
        settling.state = "superseded"
    elif disagree:
        same = ("batch_id", "unit_id", "size", "spared", "position", "first_grade_id")
        copied = {name: getattr(look, name) for name in same}
        session.add(Task(**copied, selection="settled", for_lead=True))
