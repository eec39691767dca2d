from datetime import UTC, datetime
from itertools import islice
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Response
from sqlalchemy.orm import Session

from marutsuke.accounts.auth import Caller
from marutsuke.calibration import policies
from marutsuke.calibration.store import ModelStore
from marutsuke.db import find
from marutsuke.exams import export, intake, progress, release, uploads
from marutsuke.exams.batches import batches_of, open_batch
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.request_bodies import AnswersOrUpload, Uploaded, documented
from marutsuke.exams.results import Scoresheet
from marutsuke.exams.schemas import AnswerChange, BatchIn, BatchOut, Preview, ResultOut, Results
from marutsuke.questions.api import LedQuestion
from marutsuke.questions.models import Question, rubric_of
from marutsuke.questions.schemas import PolicyIn
from marutsuke.questions.service import open_question
from marutsuke.sheets.export import write_csv, write_xlsx
from marutsuke.sheets.table import MAX_ROWS
from marutsuke.web.dependencies import Db, PathId, SiteSettings
from marutsuke.web.language import Gettext

router = APIRouter(tags=["batches"])

_FORMATS = {
    "xlsx": (write_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "csv": (write_csv, "text/csv; charset=utf-8"),
}


def _seen_batch(batch_id: PathId, session: Db, user: Caller) -> Batch:
    return open_batch(session, user, batch_id, "reviewer")


def _led_batch(batch_id: PathId, session: Db, user: Caller) -> Batch:
    return open_batch(session, user, batch_id, "teacher")


def _batch_of_answer(answer_id: PathId, session: Db, user: Caller) -> Batch:
    return _led_batch(find(session, Answer, answer_id).batch_id, session, user)


def _read(session: Session, question: Question, body: BatchIn | uploads.Upload) -> BatchIn:
    if isinstance(body, BatchIn):
        return body
    return uploads.read_batch(body, rubric_of(session, question))


AnswerBatch = Annotated[Batch, Depends(_batch_of_answer)]
SeenBatch = Annotated[Batch, Depends(_seen_batch)]
LedBatch = Annotated[Batch, Depends(_led_batch)]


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


@router.patch("/answers/{answer_id}", status_code=204)
def withdraw_answer(answer_id: PathId, body: AnswerChange, batch: AnswerBatch, session: Db) -> None:
    """The error is then averaged over fewer answers, so the audit may need more draws."""
    intake.set_withdrawn(session, batch, find(session, Answer, answer_id), body.withdrawn)


@router.get("/questions/{question_id}/batches")
def list_batches(
    question_id: PathId, session: Db, user: Caller, gettext: Gettext
) -> list[BatchOut]:
    question = open_question(session, user, question_id, "reviewer")
    return [get_batch(batch, session, gettext) for batch in batches_of(session, question.id)]


@router.get("/batches/{batch_id}")
def get_batch(batch: SeenBatch, session: Db, gettext: Gettext) -> BatchOut:
    return progress.describe(session, load_ledger(session, batch), gettext)


@router.patch("/batches/{batch_id}")
def change_batch(body: PolicyIn, batch: LedBatch, session: Db, gettext: Gettext) -> BatchOut:
    """Change this batch's target, or end or resume its audit.

    The confidence level and the scope are fixed once the audit has begun.
    """
    policies.change_batch(session, batch, body)
    return get_batch(batch, session, gettext)


@router.delete("/batches/{batch_id}", status_code=204)
def delete_batch(batch: LedBatch, session: Db) -> None:
    release.delete_batch(session, batch)


@router.post("/batches/{batch_id}/release")
def release_batch(batch: LedBatch, session: Db, gettext: Gettext) -> BatchOut:
    """Make a finished batch's results final."""
    release.release(session, batch)
    return get_batch(batch, session, gettext)


@router.delete("/batches/{batch_id}/release")
def reopen_batch(batch: LedBatch, session: Db, gettext: Gettext) -> BatchOut:
    """Take a release back. The batch then follows the question's current rubric and grades."""
    release.reopen(session, batch)
    return get_batch(batch, session, gettext)


@router.get("/batches/{batch_id}/results")
def list_results(
    batch: LedBatch,
    session: Db,
    cursor: Annotated[str, Query(pattern=r"^[0-9]{0,10}$")] = "",
    limit: Annotated[int, Query(ge=1, le=MAX_ROWS)] = 10_000,
    updated_since: datetime | None = None,
) -> Results:
    """In the order of upload. The model's scores appear once the audit has proven the target."""
    ledger = load_ledger(session, batch)
    after = int(cursor or 0)
    sheet = Scoresheet(ledger)
    results = (sheet.result(answer) for answer in ledger.answers if answer.id > after)
    if updated_since:
        since = updated_since if updated_since.tzinfo else updated_since.replace(tzinfo=UTC)
        results = (result for result in results if result.updated_at >= since)
    page = list(islice(results, limit + 1))
    return Results(
        assurance=progress.describe(session, ledger).assurance,
        results=[ResultOut(**result._asdict()) for result in page[:limit]],
        next_cursor=str(page[limit - 1].answer_id) if len(page) > limit else None,
    )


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
