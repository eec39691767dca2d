from dataclasses import replace
from functools import partial

from fastapi import APIRouter, Request, Response

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import open_course
from marutsuke.exams.exam_api import LedExam
from marutsuke.exams.exam_progress import exam_status
from marutsuke.exams.gradebook import gradebook_for, gradebook_page
from marutsuke.exams.service import batches_in
from marutsuke.fields import Line, Prose
from marutsuke.questions.wording import rule_words
from marutsuke.results import students
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.language import Gettext
from marutsuke.web.paging import Paging
from marutsuke.web.templates import render

router = APIRouter()
_ANSWERS_PER_PRINT = 600


@router.get("/courses/{course_id}/students")
def find_student(
    request: Request,
    course_id: PathId,
    session: Db,
    user: Caller,
    search: Line = "",
    student: Prose = "",
) -> Response:
    course = open_course(session, user, course_id, "teacher")
    found = students.find_students(session, course_id, search) if search else []
    if len(found) == 1:
        student = found[0].external_id
    return render(
        request,
        "results/students.html",
        course=course,
        search=search or student,
        found=found,
        more=len(found) == students.MOST_FOUND,
        papers=students.papers_in_course(session, course_id, student) if student else [],
    )


@router.get("/exams/{exam_id}/feedback")
def feedback_sheets(
    request: Request,
    exam: LedExam,
    session: Db,
    user: Caller,
    gettext: Gettext,
    window: Paging,
    student: Prose = "",
    references: bool = False,
) -> Response:
    """A large exam is printed in parts, as a browser could not lay out the whole."""
    batches, cursor = batches_in(session, exam.id), None
    if student:
        book = gradebook_for(session, batches, [student])
    else:
        part = replace(window, limit=max(_ANSWERS_PER_PRINT // max(len(batches), 2), 50))
        book, cursor = gradebook_page(session, exam, part)
    return render(
        request,
        "results/feedback.html",
        exam=exam_status(session, user, exam),
        questions=[batch.question for batch in book.batches],
        rubrics=book.rubrics,
        aspects=students.add_up(rubric.aspects for rubric in book.rubrics),
        rule_words=partial(rule_words, _=gettext),
        papers=students.papers_of(session, book),
        student=student,
        references=references,
        cursor=window.cursor,
        next_cursor=cursor,
    )
