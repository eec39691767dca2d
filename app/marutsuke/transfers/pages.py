from collections.abc import Sequence

from fastapi import APIRouter, Request, Response
from sqlalchemy.orm import Session

from marutsuke.accounts.api import LedCourse
from marutsuke.accounts.models import Course
from marutsuke.db import find
from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.batches import unreleased_batches
from marutsuke.exams.exam_api import LedExam
from marutsuke.exams.intake import check_unreleased
from marutsuke.exams.models import Batch, Exam
from marutsuke.exams.service import batches_in
from marutsuke.questions import service as questions
from marutsuke.questions.api import LedQuestion
from marutsuke.questions.models import Question
from marutsuke.sheets.table import ENCODINGS, MAX_FILE_BYTES
from marutsuke.transfers.lms_files import has_worksheet
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/questions/{question_id}/upload")
def upload(request: Request, question: LedQuestion, session: Db) -> Response:
    return _question_page(request, session, question, None)


@router.get("/batches/{batch_id}/upload")
def upload_again(request: Request, batch: LedBatch, session: Db) -> Response:
    check_unreleased(batch)
    return _question_page(request, session, batch.question, batch.id)


@router.get("/courses/{course_id}/upload")
def upload_exam(request: Request, course: LedCourse, session: Db) -> Response:
    return _exam_page(request, session, course, None)


@router.get("/exams/{exam_id}/upload")
def upload_exam_again(request: Request, exam: LedExam, session: Db) -> Response:
    for batch in batches_in(session, exam.id):
        check_unreleased(batch)
    return _exam_page(request, session, find(session, Course, exam.course_id), exam)


@router.get("/batches/{batch_id}/lms")
def batch_for_lms(request: Request, batch: LedBatch, session: Db) -> Response:
    return _lms_page(request, session, f"/batches/{batch.id}", batch.exam, [batch])


@router.get("/exams/{exam_id}/lms")
def exam_for_lms(request: Request, exam: LedExam, session: Db) -> Response:
    return _lms_page(request, session, f"/exams/{exam.id}", exam, batches_in(session, exam.id))


def _question_page(
    request: Request, session: Session, question: Question, batch_id: int | None
) -> Response:
    return render(
        request,
        "transfers/upload.html",
        question=questions.describe(session, question),
        open_batches=unreleased_batches(session, question.id),
        chosen_batch=batch_id,
        most_bytes=MAX_FILE_BYTES,
        encodings=ENCODINGS,
    )


def _exam_page(request: Request, session: Session, course: Course, exam: Exam | None) -> Response:
    return render(
        request,
        "transfers/exam_upload.html",
        course=course,
        exam=exam,
        questions=questions.questions_in(session, course.id),
        most_bytes=MAX_FILE_BYTES,
        encodings=ENCODINGS,
    )


def _lms_page(
    request: Request, session: Session, source: str, exam: Exam, batches: Sequence[Batch]
) -> Response:
    return render(
        request,
        "transfers/lms.html",
        course=find(session, Course, exam.course_id),
        source=source,
        title=exam.title,
        finished=not any(progress.status(session, batch).counts.open for batch in batches),
        has_worksheet=has_worksheet(session, batches),
    )
