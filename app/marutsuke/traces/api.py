from typing import Annotated

from fastapi import APIRouter, Depends

from marutsuke.accounts.api import LedCourse
from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import open_course
from marutsuke.accounts.models import Course
from marutsuke.exams.api import SeenBatch
from marutsuke.traces import fixations, service
from marutsuke.traces.schemas import FixationsIn, Mapped, Recording, TraceOut, TracesIn
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.paging import Page, Paging

router = APIRouter(tags=["traces"])


def _seen_course(course_id: PathId, session: Db, user: Caller) -> Course:
    return open_course(session, user, course_id, "reviewer")


SeenCourse = Annotated[Course, Depends(_seen_course)]


@router.get("/courses/{course_id}/recording")
def get_recording(course: SeenCourse, session: Db) -> Recording:
    """Time and changes of mind are always recorded. Dwell is off until a teacher turns it on."""
    return Recording(dwell=service.records_dwell(session, course.id))


@router.put("/courses/{course_id}/recording")
def set_recording(body: Recording, course: LedCourse, session: Db) -> Recording:
    service.set_dwell(session, course.id, body.dwell)
    return body


@router.post("/batches/{batch_id}/traces")
def add_traces(body: TracesIn, batch: SeenBatch, session: Db, user: Caller) -> Recording:
    """What the grading screen saw of your work. Safe to repeat.

    Visits to tasks that have passed to someone else are dropped. The reply says what to record.
    """
    service.record(session, user, batch, body.traces)
    return Recording(dwell=service.records_dwell(session, batch.question.course_id))


@router.post("/courses/{course_id}/fixations")
def add_fixations(body: FixationsIn, course: SeenCourse, session: Db, user: Caller) -> Mapped:
    """Your own fixations from an eye tracker. Safe to repeat.

    The page reports an answer up to 30 seconds after you leave it, so send `unmatched` ones again.
    """
    return fixations.add_fixations(session, course.id, user, body)


@router.get("/courses/{course_id}/traces/mine")
def list_my_traces(course: SeenCourse, paging: Paging, session: Db, user: Caller) -> Page[TraceOut]:
    """Nobody can read another person's traces."""
    return paging.page(session, service.traces_of(course.id, user), TraceOut.model_validate)


@router.delete("/courses/{course_id}/traces/mine", status_code=204)
def delete_my_traces(course: SeenCourse, session: Db, user: Caller) -> None:
    service.forget(session, course.id, user)


@router.delete("/courses/{course_id}/traces", status_code=204)
def delete_all_traces(course: LedCourse, session: Db) -> None:
    service.forget(session, course.id)
