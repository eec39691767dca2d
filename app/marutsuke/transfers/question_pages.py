from fastapi import APIRouter, Request, Response

from marutsuke.accounts import courses
from marutsuke.accounts.api import LedCourse
from marutsuke.accounts.auth import Caller
from marutsuke.questions.service import questions_in
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/courses/{course_id}/questions")
def question_bank(request: Request, course: LedCourse, session: Db, user: Caller) -> Response:
    return render(
        request,
        "transfers/questions.html",
        course=course,
        questions=questions_in(session, course.id),
        destinations={
            each.id: each.name
            for each in courses.courses_of(session, user)
            if courses.role_in(session, user, each.id) == "teacher"
        },
    )
