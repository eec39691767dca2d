from typing import Annotated

from fastapi import APIRouter, Query

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import open_course
from marutsuke.fields import Line, Prose
from marutsuke.results import students
from marutsuke.results.schemas import Student
from marutsuke.results.students import Paper
from marutsuke.web.dependencies import Db, PathId

router = APIRouter(tags=["results"])


@router.get("/courses/{course_id}/students")
def find_students(course_id: PathId, session: Db, user: Caller, search: Line = "") -> list[Student]:
    """Up to 50 students whose id or name holds these words."""
    open_course(session, user, course_id, "teacher")
    return students.find_students(session, course_id, search)


@router.get("/courses/{course_id}/results")
def list_student_results(
    course_id: PathId,
    session: Db,
    user: Caller,
    student: Annotated[Prose, Query(description="The student's `external_id`.")],
) -> list[Paper]:
    """One student's results in each of the course's exams, newest first."""
    open_course(session, user, course_id, "teacher")
    return students.papers_in_course(session, course_id, student)
