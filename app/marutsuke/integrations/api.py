from typing import Annotated

from fastapi import APIRouter, Path

from marutsuke.accounts.auth import Caller
from marutsuke.calibration.store import ModelStore
from marutsuke.errors import ConflictError
from marutsuke.exams import progress
from marutsuke.exams.schemas import AnswerIn, BatchOut
from marutsuke.fields import Prose
from marutsuke.integrations import collections, submissions
from marutsuke.integrations.schemas import OpenBatch, Schedule, Submitted
from marutsuke.questions.api import LedQuestion
from marutsuke.questions.models import lock_question
from marutsuke.web.dependencies import Db, SiteSettings

router = APIRouter(prefix="/questions/{question_id}", tags=["single answers"])


@router.post("/answers", status_code=202)
def submit_answer(
    body: AnswerIn, question: LedQuestion, session: Db, user: Caller, settings: SiteSettings
) -> Submitted:
    """Add an answer to the question's open batch, or replace that student's answer in it."""
    collections.submit(session, user, question, body)
    return get_answer(body.external_id, question, session, settings)


@router.get("/answers/{external_id:path}")
def get_answer(
    external_id: Annotated[Prose, Path()],
    question: LedQuestion,
    session: Db,
    settings: SiteSettings,
) -> Submitted:
    """The result of the student's latest answer. A provisional one can change or be withdrawn."""
    return submissions.latest(session, ModelStore(settings), question, external_id)


@router.get("/open-batch")
def get_open_batch(question: LedQuestion, session: Db) -> OpenBatch:
    batch = collections.open_batch_of(session, question.id)
    closing = collections.closing_of(session, question.id)
    return OpenBatch(
        batch_id=batch.id if batch else None,
        closes_at=closing.closes_at if closing else None,
        every_hours=closing.every_hours if closing else None,
    )


@router.put("/open-batch/schedule")
def schedule_closing(body: Schedule, question: LedQuestion, session: Db) -> OpenBatch:
    """With neither field, the batch stays open until it is closed by hand."""
    collections.set_schedule(session, question.id, body)
    return get_open_batch(question, session)


@router.post("/open-batch/close")
def close_open_batch(question: LedQuestion, session: Db) -> BatchOut:
    """The batch goes on to its audit. The next answer opens a new one."""
    lock_question(session, question.id)
    batch = collections.close(session, question.id)
    if batch is None:
        raise ConflictError("This question has no open batch.")
    return progress.status(session, batch)
