from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import Field

from marutsuke.accounts.api import LedCourse
from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import open_course
from marutsuke.db import not_found
from marutsuke.fields import Body, Id, Reply
from marutsuke.questions import service
from marutsuke.questions.schemas import QuestionOut
from marutsuke.transfers import question_files
from marutsuke.web.dependencies import Db
from marutsuke.web.downloads import download

router = APIRouter(tags=["questions"])


class CopyIn(Body):
    course_id: Id = Field(description="The course that gets the copies.")
    question_ids: list[Id] = Field(max_length=question_files.MOST_QUESTIONS)


class Added(Reply):
    course_id: int
    questions: list[QuestionOut]


@router.post("/question-copies", status_code=201)
def copy_questions(body: CopyIn, session: Db, user: Caller) -> Added:
    """Copy prompts, rubrics and settings. No answer, grade or model goes with them."""
    course = open_course(session, user, body.course_id, "teacher")
    originals = [
        service.open_question(session, user, each, "teacher") for each in body.question_ids
    ]
    copies = question_files.copy(session, user, course, originals)
    return Added(course_id=course.id, questions=[service.describe(session, q) for q in copies])


@router.get("/courses/{course_id}/question-file", response_model=question_files.QuestionFile)
def export_questions(
    course: LedCourse,
    session: Db,
    question_id: Annotated[Id | None, Query(description="By default, all of them.")] = None,
) -> Response:
    questions = [q for q in service.questions_in(session, course.id) if question_id in (None, q.id)]
    if question_id and not questions:
        raise not_found()
    name = questions[0].title if question_id else course.name
    return download(question_files.write_file(session, questions), name, "json")


@router.post("/courses/{course_id}/question-file", status_code=201)
def import_questions(course: LedCourse, file: UploadFile, session: Db, user: Caller) -> Added:
    """Add the file's questions to the course. Those that it has already stay as they are."""
    added = question_files.import_file(session, user, course, file.file.read())
    return Added(course_id=course.id, questions=[service.describe(session, q) for q in added])
