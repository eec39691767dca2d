from fastapi import APIRouter
from pydantic import Field

from marutsuke.accounts.api import LedCourse
from marutsuke.accounts.auth import WholeAccount
from marutsuke.fields import Body, Line, Prose, Reply
from marutsuke.operations import erasure
from marutsuke.web.dependencies import Db, SiteSettings

router = APIRouter(tags=["deleting"])


class CourseDeletion(Body):
    name: Line = Field(description="The course's name, to show that you mean it.")


class Student(Body):
    external_id: Prose


class Erased(Reply):
    answers: int


@router.post("/courses/{course_id}/deletion", status_code=204)
def delete_course(
    body: CourseDeletion, course: LedCourse, _: WholeAccount, session: Db, settings: SiteSettings
) -> None:
    """Delete its questions, answers, grades, models, webhooks and tokens. Accounts stay."""
    erasure.delete_course(session, settings, course, body.name)


@router.post("/courses/{course_id}/erasures")
def erase_student(body: Student, course: LedCourse, session: Db, settings: SiteSettings) -> Erased:
    """Delete a student's answers and marks from every exam of the course, released or not."""
    return Erased(answers=erasure.erase_student(session, settings, course, body.external_id))
