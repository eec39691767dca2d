"""Keeping and deleting traces. They never touch a grade, so none of this waits for a lock."""

from collections.abc import Sequence
from operator import attrgetter

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.engine.slips.behaviour import Spot, symbols_by_item
from marutsuke.exams.models import Batch
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.review.models import Task
from marutsuke.traces.models import DwellCourse, Trace, plain
from marutsuke.traces.schemas import TraceIn

_TIME = attrgetter("at")


def records_dwell(session: Session, course_id: int) -> bool:
    return session.scalar(select(DwellCourse.id).filter_by(course_id=course_id)) is not None


def set_dwell(session: Session, course_id: int, dwell: bool) -> None:
    session.execute(delete(DwellCourse).filter_by(course_id=course_id))
    if dwell:
        session.add(DwellCourse(course_id=course_id))


def record(session: Session, grader: User, batch: Batch, sent: Sequence[TraceIn]) -> None:
    """Keep the visits to tasks that this grader holds or graded, unless they are kept already."""
    course_id, rubric = batch.question.course_id, rubric_of(session, batch.question)
    dwell = records_dwell(session, course_id)
    tasks = select(Task.id).filter_by(batch_id=batch.id, claimed_by=grader.id)
    own = set(session.scalars(tasks.where(Task.id.in_({each.task_id for each in sent}))))
    kept = select(Trace.task_id, Trace.shown_at).filter_by(grader_id=grader.id)
    visits = {(each.task_id, each.shown_at): each for each in sent if each.task_id in own}
    for task_id, shown_at in session.execute(kept.where(Trace.task_id.in_(own))):
        visits.pop((task_id, shown_at), None)
    for visit in visits.values():
        trace = Trace(
            course_id=course_id,
            grader_id=grader.id,
            task_id=visit.task_id,
            shown_at=visit.shown_at,
            duration=visit.duration,
            seconds=max(visit.duration - visit.hidden, 0) / 1000,
            choices=sorted(visit.choices, key=_TIME),
            dwells=sorted(visit.dwells, key=_TIME) if dwell else [],
            layouts=visit.layouts if dwell else [],
            gaze=[],
        )
        trace.symbols = symbols_of(trace, rubric)
        session.add(trace)


def symbols_of(trace: Trace, rubric: StoredRubric) -> dict[str, list[str]]:
    """From the eyes where a tracker saw them, and otherwise from the pointer and the focus."""
    looks = [(look.at, Spot(look.item, look.level)) for look in trace.gaze or trace.dwells]
    keys = [item.key for item in rubric.items]
    return symbols_by_item(keys, plain(trace.choices), looks) if looks else {}


def traces_of(course_id: int, grader: User) -> Select[Trace]:
    return select(Trace).filter_by(course_id=course_id, grader_id=grader.id)


def forget(session: Session, course_id: int, grader: User | None = None) -> None:
    """Delete one grader's traces in a course, or everybody's."""
    query = delete(Trace).filter_by(course_id=course_id)
    session.execute(query.filter_by(grader_id=grader.id) if grader else query)
