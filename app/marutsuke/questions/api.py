from typing import Annotated

from fastapi import APIRouter, Depends

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import open_course
from marutsuke.questions import previews, service
from marutsuke.questions.models import Question
from marutsuke.questions.schemas import QuestionChange, QuestionIn, QuestionOut
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.language import Gettext

router = APIRouter(tags=["questions"])


def _led_question(question_id: PathId, session: Db, user: Caller) -> Question:
    return service.open_question(session, user, question_id, "teacher")


LedQuestion = Annotated[Question, Depends(_led_question)]


@router.post("/questions", status_code=201)
def create_question(body: QuestionIn, session: Db, user: Caller) -> QuestionOut:
    return service.describe(session, service.create_question(session, user, body))


@router.get("/courses/{course_id}/questions")
def list_questions(course_id: PathId, session: Db, user: Caller) -> list[QuestionOut]:
    course = open_course(session, user, course_id, "reviewer")
    return [service.describe(session, q) for q in service.questions_for(session, user, course.id)]


@router.get("/questions/{question_id}")
def get_question(question_id: PathId, session: Db, user: Caller) -> QuestionOut:
    return service.describe(session, service.open_question(session, user, question_id, "reviewer"))


@router.patch("/questions/{question_id}")
def change_question(
    body: QuestionChange, question: LedQuestion, session: Db, user: Caller
) -> QuestionOut:
    """Change what is sent and keep the rest.

    Batches that are not released follow a new rubric. They follow new settings too, unless their
    audit has begun. Levels sent without ids continue the old ones in order if there are as many,
    and otherwise by their points, which a graded question accepts only with `old_grades`.
    """
    service.change_question(session, user, question, body)
    return service.describe(session, question)


@router.post("/questions/{question_id}/preview")
def preview_change(
    body: QuestionChange, question: LedQuestion, session: Db, _: Gettext
) -> previews.Preview:
    """What a PATCH with this body would do to totals, the queue and audits. It changes nothing."""
    return previews.preview(session, question, body, _)
