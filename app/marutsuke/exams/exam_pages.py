from fastapi import APIRouter, Request, Response

from marutsuke.accounts.auth import Caller
from marutsuke.exams.exam_api import LedExam, StudentSearch
from marutsuke.exams.exam_progress import exam_status
from marutsuke.exams.gradebook import gradebook_page
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext
from marutsuke.web.paging import Paging
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/exams/{exam_id}")
def overview(
    request: Request, exam: LedExam, session: Db, user: Caller, gettext: Gettext
) -> Response:
    return render(request, "exams/exam.html", exam=exam_status(session, user, exam, gettext))


@router.get("/exams/{exam_id}/gradebook")
def gradebook(
    request: Request,
    exam: LedExam,
    window: Paging,
    session: Db,
    user: Caller,
    student: StudentSearch = "",
) -> Response:
    book, next_cursor = gradebook_page(session, exam, window, student)
    return render(
        request,
        "exams/gradebook.html",
        exam=exam_status(session, user, exam),
        book=book,
        reached=exam.reached,
        student=student,
        cursor=window.cursor,
        next_cursor=next_cursor,
    )
