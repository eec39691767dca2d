from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from marutsuke.accounts.auth import Caller
from marutsuke.calibration.store import ModelStore
from marutsuke.exams import intake, progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.schemas import BatchIn, BatchOut
from marutsuke.questions.api import LedQuestion
from marutsuke.questions.models import Question, rubric_of
from marutsuke.sheets.export import write_csv, write_xlsx
from marutsuke.transfers import export, uploads
from marutsuke.transfers.request_bodies import AnswersOrUpload, Uploaded, documented
from marutsuke.transfers.schemas import Preview
from marutsuke.web.dependencies import Db, SiteSettings
from marutsuke.web.language import Gettext

router = APIRouter(tags=["files"])

_FORMATS = {
    "xlsx": (write_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "csv": (write_csv, "text/csv; charset=utf-8"),
}


def _read(session: Session, question: Question, body: BatchIn | uploads.Upload) -> BatchIn:
    if isinstance(body, BatchIn):
        return body
    return uploads.read_batch(body, rubric_of(session, question))


@router.post("/questions/{question_id}/previews", openapi_extra=documented(json=False))
def preview_upload(
    question: LedQuestion, upload: Uploaded, session: Db, gettext: Gettext
) -> Preview:
    """See how a file would be read. Nothing is stored."""
    return uploads.preview(upload, rubric_of(session, question), gettext)


@router.post(
    "/questions/{question_id}/batches", status_code=201, openapi_extra=documented(json=True)
)
def add_batch(
    question: LedQuestion, body: AnswersOrUpload, session: Db, user: Caller, settings: SiteSettings
) -> BatchOut:
    """Add answers, as JSON or as a CSV or xlsx file. A file's scores count only if confirmed."""
    answers = _read(session, question, body)
    batch = intake.add_batch(session, ModelStore(settings), user, question, answers)
    return progress.describe(session, load_ledger(session, batch))


@router.post("/batches/{batch_id}/answers", openapi_extra=documented(json=True))
def add_late_answers(
    batch: LedBatch, body: AnswersOrUpload, session: Db, user: Caller, settings: SiteSettings
) -> BatchOut:
    """The batch keeps its title and target. If its scores are frozen, people grade these."""
    answers = _read(session, batch.question, body)
    intake.add_answers(session, ModelStore(settings), user, batch, answers)
    return progress.describe(session, load_ledger(session, batch))


@router.get(
    "/batches/{batch_id}/export",
    response_class=Response,
    responses={200: {"content": {media_type: {} for _, media_type in _FORMATS.values()}}},
)
def export_results(
    batch: LedBatch, session: Db, gettext: Gettext, format: Literal["xlsx", "csv"] = "xlsx"
) -> Response:
    write, media_type = _FORMATS[format]
    filename = quote(f"{batch.question.title} {batch.exam.title}.{format}", safe="")
    return Response(
        write(*export.result_table(session, batch, gettext)),
        media_type=media_type,
        headers={"Content-Disposition": f"attachment; filename*=UTF-8''{filename}"},
    )
