"""Uploading answers, for one question or a whole exam, for the first time or again."""

from fastapi import APIRouter
from sqlalchemy.orm import Session

from marutsuke.accounts.api import LedCourse
from marutsuke.accounts.auth import Caller
from marutsuke.calibration.store import ModelStore
from marutsuke.exams import intake, progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.exam_api import LedExam
from marutsuke.exams.models import Batch
from marutsuke.exams.schemas import BatchIn
from marutsuke.questions.api import LedQuestion
from marutsuke.transfers import storing
from marutsuke.transfers.previews import describe_difference, left_out
from marutsuke.transfers.replies import (
    ExamPreview,
    Preview,
    UpdatedBatch,
    UploadedBatch,
    UploadedExam,
)
from marutsuke.transfers.request_bodies import (
    ANSWERS_OR_FILE,
    EXAM_FILE,
    QUESTION_FILE,
    AnswersOrUpload,
    ExamUpload,
    Uploaded,
)
from marutsuke.transfers.single import QuestionFile
from marutsuke.transfers.whole import ExamFile
from marutsuke.web.dependencies import Db, SiteSettings
from marutsuke.web.language import Gettext

router = APIRouter(tags=["files"])


@router.post("/courses/{course_id}/previews", openapi_extra=EXAM_FILE)
def preview_exam(
    course: LedCourse, upload: ExamUpload, session: Db, gettext: Gettext
) -> ExamPreview:
    """See how a whole exam's file would be read. Nothing is stored."""
    return ExamFile(session, upload, course.id).preview(gettext)


@router.post("/courses/{course_id}/exams", status_code=201, openapi_extra=EXAM_FILE)
def upload_exam(
    course: LedCourse, upload: ExamUpload, session: Db, user: Caller, gettext: Gettext
) -> UploadedExam:
    """Make an exam with a batch for each question in the file.

    A new question needs only its full marks, and is marked ○ △ ×.
    """
    return ExamFile(session, upload, course.id).store(user, gettext)


@router.post("/exams/{exam_id}/previews", openapi_extra=EXAM_FILE)
def preview_exam_update(
    exam: LedExam, upload: ExamUpload, session: Db, gettext: Gettext
) -> ExamPreview:
    """See what uploading this file again would add and change. Nothing is stored."""
    return ExamFile(session, upload, exam.course_id, exam).preview(gettext)


@router.patch("/exams/{exam_id}/answers", openapi_extra=EXAM_FILE)
def update_exam(
    exam: LedExam, upload: ExamUpload, session: Db, user: Caller, gettext: Gettext
) -> UploadedExam:
    """Add late answers and replace changed ones. Every unchanged answer keeps its grade."""
    return ExamFile(session, upload, exam.course_id, exam).store(user, gettext)


@router.post("/questions/{question_id}/previews", openapi_extra=QUESTION_FILE)
def preview_upload(
    question: LedQuestion, upload: Uploaded, session: Db, gettext: Gettext
) -> Preview:
    """See how a file would be read. Nothing is stored."""
    return QuestionFile(session, upload, question).preview(session, gettext)


@router.post("/questions/{question_id}/batches", status_code=201, openapi_extra=ANSWERS_OR_FILE)
def add_batch(
    question: LedQuestion, body: AnswersOrUpload, session: Db, user: Caller, settings: SiteSettings
) -> UploadedBatch:
    """Add answers, as JSON or as a CSV or xlsx file. A file's scores count only if confirmed."""
    if isinstance(body, BatchIn):
        batch = intake.add_batch(session, ModelStore(settings), user, question, body)
        return _uploaded(session, batch, None)
    file = QuestionFile(session, body, question)
    found, answers = file.read()
    batch = intake.add_batch(session, ModelStore(settings), user, question, answers)
    storing.remember(session, file, found, batch)
    return _uploaded(session, batch, file)


@router.post("/batches/{batch_id}/answers", openapi_extra=ANSWERS_OR_FILE)
def add_late_answers(
    batch: LedBatch, body: AnswersOrUpload, session: Db, user: Caller, settings: SiteSettings
) -> UploadedBatch:
    """Add students who are not in the batch yet. If its scores are frozen, people grade these."""
    if isinstance(body, BatchIn):
        intake.add_answers(session, ModelStore(settings), user, batch, body)
        return _uploaded(session, batch, None)
    file = QuestionFile(session, body, batch.question, batch)
    found, answers = file.read()
    intake.add_answers(session, ModelStore(settings), user, batch, answers)
    storing.remember(session, file, found, batch)
    return _uploaded(session, batch, file)


@router.post("/batches/{batch_id}/previews", openapi_extra=QUESTION_FILE)
def preview_update(batch: LedBatch, upload: Uploaded, session: Db, gettext: Gettext) -> Preview:
    """See what uploading this file again would add and change. Nothing is stored."""
    return QuestionFile(session, upload, batch.question, batch).preview(session, gettext)


@router.patch("/batches/{batch_id}/answers", openapi_extra=ANSWERS_OR_FILE)
def update_answers(
    batch: LedBatch, body: AnswersOrUpload, session: Db, user: Caller
) -> UpdatedBatch:
    """Add late answers and replace changed ones. Every unchanged answer keeps its grade."""
    if isinstance(body, BatchIn):
        file = None
        intake.refuse_matches(session, batch, body.answers, exact=False)
        difference = intake.put_answers(session, user, batch, body.answers, body.random_sample)
    else:
        file = QuestionFile(session, body, batch.question, batch)
        difference = storing.put_question(session, user, file, file.chosen(), batch)
    described = describe_difference(session, batch, difference)
    return UpdatedBatch(**vars(_uploaded(session, batch, file)), difference=described)


def _uploaded(session: Session, batch: Batch, file: QuestionFile | None) -> UploadedBatch:
    rows = left_out(file) if file else []
    return UploadedBatch(**vars(progress.status(session, batch)), left_out=rows)
