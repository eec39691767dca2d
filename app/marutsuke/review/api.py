from typing import Annotated

from fastapi import APIRouter, Depends, Query
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.auth import Caller
from marutsuke.db import find
from marutsuke.exams.api import SeenBatch
from marutsuke.exams.batches import open_batch
from marutsuke.exams.models import Batch, Unit
from marutsuke.fields import LARGEST_ID
from marutsuke.questions.models import rubric_of
from marutsuke.results import history
from marutsuke.review import claims, tasks
from marutsuke.review.models import Grade, Task
from marutsuke.review.schemas import (
    MOST_CLAIMED,
    ClaimIn,
    Claims,
    GradeIn,
    SavedGrade,
    TaskOut,
)
from marutsuke.web.dependencies import Db, PathId

router = APIRouter(tags=["review"])


def _batch_of_task(task_id: PathId, session: Db, user: Caller) -> Batch:
    return open_batch(session, user, find(session, Task, task_id).batch_id, "reviewer")


TaskBatch = Annotated[Batch, Depends(_batch_of_task)]


@router.post("/batches/{batch_id}/claims")
def claim_tasks(batch: SeenBatch, session: Db, user: Caller, body: ClaimIn | None = None) -> Claims:
    """Take answers to grade, starting with any that you already hold.

    The list is empty while there is nothing to do, which may be only until the model has caught
    up: ask again until the batch's state is `done`.
    """
    body = body or ClaimIn()
    claimed = claims.claim(session, user, batch, min(body.limit, MOST_CLAIMED), body.have)
    session.refresh(batch.question)  # The rubric may have changed just before the claim.
    return Claims(
        tasks=_describe(session, batch, *claimed), rubric_version=batch.question.rubric_version
    )


@router.delete("/batches/{batch_id}/claims", status_code=204)
def release_claims(
    batch: SeenBatch,
    session: Db,
    user: Caller,
    user_id: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
) -> None:
    """Give back the answers that you hold. A teacher may name another grader."""
    if user_id not in (None, user.id):
        open_batch(session, user, batch.id, "teacher")
    claims.release(session, batch, user_id or user.id)


@router.get("/tasks/{task_id}")
def get_task(task_id: PathId, batch: TaskBatch, session: Db) -> TaskOut:
    return _describe(session, batch, find(session, Task, task_id))[0]


@router.post("/tasks/{task_id}/grade")
def grade_task(
    task_id: PathId, body: GradeIn, batch: TaskBatch, session: Db, user: Caller
) -> SavedGrade:
    """Safe to repeat. A 409 means that the rubric changed, or that someone else has the answer."""
    task = tasks.grade_task(session, user, batch, task_id, body)
    grade = history.describe(session, batch, find(session, Grade, task.grade_id or 0))
    return SavedGrade(**vars(grade) | {"selection": None}, version=task.version)


@router.post("/tasks/{task_id}/skip", status_code=204)
def skip_task(task_id: PathId, batch: TaskBatch, session: Db, user: Caller) -> None:
    """Leave an answer to another grader. It comes back to you only when nothing else is left."""
    claims.skip(session, user, batch, task_id)


def _describe(session: Session, batch: Batch, *claimed: Task) -> list[TaskOut]:
    rubric = rubric_of(session, batch.question)
    units = select(Unit.id, Unit.text).where(Unit.id.in_([task.unit_id for task in claimed]))
    texts = dict(session.execute(units).all())
    return [
        TaskOut(
            id=task.id,
            text=texts[task.unit_id],
            version=task.version,
            items=[item.key for item in task.asked(rubric)],
            count=task.size,
        )
        for task in claimed
    ]
