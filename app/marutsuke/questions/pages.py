from fastapi import APIRouter, Request, Response

from marutsuke.accounts.api import LedCourse
from marutsuke.exams import progress
from marutsuke.exams.batches import batches_of
from marutsuke.questions import service
from marutsuke.questions.api import LedQuestion
from marutsuke.questions.wording import describe_rules
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/courses/{course_id}/questions/new")
def new_question(request: Request, course: LedCourse) -> Response:
    return render(request, "questions/editor.html", course_id=course.id, question=None)


@router.get("/questions/{question_id}")
def question_batches(request: Request, question: LedQuestion, session: Db, _: Gettext) -> Response:
    described = service.describe(session, question)
    return render(
        request,
        "questions/question.html",
        question=described,
        rules=describe_rules(described.rules, _),
        batches=[progress.status(session, batch) for batch in batches_of(session, question.id)],
    )


@router.get("/questions/{question_id}/edit")
def edit_question(request: Request, question: LedQuestion, session: Db) -> Response:
    described = service.describe(session, question)
    return render(request, "questions/editor.html", course_id=None, question=described)
