from typing import Annotated

from fastapi import APIRouter, Depends

from marutsuke.accounts.auth import Caller
from marutsuke.calibration import policies
from marutsuke.db import find
from marutsuke.exams import intake, progress, release
from marutsuke.exams.batches import batches_of, open_batch
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.schemas import AnswerChange, BatchOut
from marutsuke.questions.schemas import PolicyIn
from marutsuke.questions.service import open_question
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.language import Gettext

router = APIRouter(tags=["batches"])


def _seen_batch(batch_id: PathId, session: Db, user: Caller) -> Batch:
    return open_batch(session, user, batch_id, "reviewer")


def _led_batch(batch_id: PathId, session: Db, user: Caller) -> Batch:
    return open_batch(session, user, batch_id, "teacher")


def _batch_of_answer(answer_id: PathId, session: Db, user: Caller) -> Batch:
    return _led_batch(find(session, Answer, answer_id).batch_id, session, user)


AnswerBatch = Annotated[Batch, Depends(_batch_of_answer)]
SeenBatch = Annotated[Batch, Depends(_seen_batch)]
LedBatch = Annotated[Batch, Depends(_led_batch)]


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
    return progress.status(session, batch, gettext)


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
