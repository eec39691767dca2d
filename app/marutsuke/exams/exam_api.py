from typing import Annotated

from fastapi import APIRouter, Depends, Query
from sqlalchemy import select

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import open_course
from marutsuke.exams import changes, release
from marutsuke.exams.exam_progress import exam_status
from marutsuke.exams.exam_schemas import ExamChange, ExamOut, MarkOut, StudentOut
from marutsuke.exams.gradebook import gradebook_page
from marutsuke.exams.models import Exam
from marutsuke.exams.service import open_exam
from marutsuke.fields import Line
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.language import Gettext
from marutsuke.web.paging import Page, Paging

router = APIRouter(tags=["exams"])


def _seen_exam(exam_id: PathId, session: Db, user: Caller) -> Exam:
    return open_exam(session, user, exam_id, "reviewer")


def _led_exam(exam_id: PathId, session: Db, user: Caller) -> Exam:
    return open_exam(session, user, exam_id, "teacher")


SeenExam = Annotated[Exam, Depends(_seen_exam)]
LedExam = Annotated[Exam, Depends(_led_exam)]
StudentSearch = Annotated[Line, Query(description="Part of a student's id or name.")]


@router.get("/courses/{course_id}/exams")
def list_exams(
    course_id: PathId, window: Paging, session: Db, user: Caller, gettext: Gettext
) -> Page[ExamOut]:
    course = open_course(session, user, course_id, "reviewer")
    exams = select(Exam).filter_by(course_id=course.id)
    return window.page(session, exams, lambda exam: exam_status(session, user, exam, gettext))


@router.get("/exams/{exam_id}")
def get_exam(exam: SeenExam, session: Db, user: Caller, gettext: Gettext) -> ExamOut:
    return exam_status(session, user, exam, gettext)


@router.patch("/exams/{exam_id}")
def change_exam(
    body: ExamChange, exam: LedExam, session: Db, user: Caller, gettext: Gettext
) -> ExamOut:
    """Rename it, or set its pass marks.

    Once every answer has a score, the model-scored answers of students near a pass mark become
    tasks, so a batch that was `done` can go back to `reviewing`.
    """
    changes.change_exam(session, exam, body)
    return exam_status(session, user, exam, gettext)


@router.delete("/exams/{exam_id}", status_code=204)
def delete_exam(exam: LedExam, session: Db) -> None:
    """Its answers and grades go, and its questions stay."""
    release.delete_exam(session, exam)


@router.get("/exams/{exam_id}/gradebook")
def get_gradebook(
    exam: LedExam, window: Paging, session: Db, student: StudentSearch = ""
) -> Page[StudentOut]:
    """A row for each student, in the order of the upload."""
    book, cursor = gradebook_page(session, exam, window, student)
    rows = [
        StudentOut(
            external_id=row.external_id,
            name=row.name,
            marks=[MarkOut.model_validate(mark) for mark in row.marks],
            total=row.total,
            reached=exam.reached(row.total),
        )
        for row in book.students
    ]
    return Page(items=rows, next_cursor=cursor)


@router.post("/exams/{exam_id}/release")
def release_exam(exam: LedExam, session: Db, user: Caller, gettext: Gettext) -> ExamOut:
    """Make the results of all its batches final, or of none."""
    release.release_exam(session, exam)
    return exam_status(session, user, exam, gettext)


@router.delete("/exams/{exam_id}/release")
def reopen_exam(exam: LedExam, session: Db, user: Caller, gettext: Gettext) -> ExamOut:
    release.reopen_exam(session, exam)
    return exam_status(session, user, exam, gettext)
