from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.models import User
from marutsuke.db import not_found
from marutsuke.exams.api import SeenBatch
from marutsuke.exams.batches import open_batch
from marutsuke.exams.models import Batch, Unit
from marutsuke.fields import LARGEST_ID
from marutsuke.questions.models import Question, rubric_of
from marutsuke.questions.text_rules import length_of
from marutsuke.questions.wording import describe_rules
from marutsuke.review import claims, saves, serving
from marutsuke.review.models import Task
from marutsuke.review.schemas import (
    MOST_CLAIMED,
    ClaimIn,
    Claims,
    GradeIn,
    PassIn,
    SavedGrade,
    TaskOut,
)
from marutsuke.web.dependencies import Db, PathId, commit_now
from marutsuke.web.language import Gettext, Translate

router = APIRouter(tags=["review"])

_BATCH = select(Batch).filter_by(id=bindparam("id")).options(*saves.FOR_GRADING)
_BATCH_OF_TASK = (
    select(Batch).join(Task).where(Task.id == bindparam("id")).options(*saves.FOR_GRADING)
)
# The rubric's version is read along with the tasks' own, in case it has just changed.
_SHOWN = (
    select(Task, Unit.text, Question.rubric_version)
    .join_from(Task, Unit)
    .join(Question)
    .where(Task.id.in_(bindparam("tasks", expanding=True)))
    .execution_options(populate_existing=True)
)


def _open(session: Session, user: User, query: Select[Batch], row_id: int) -> Batch:
    """Claims and saves call this themselves: a dependency would cost a change of thread."""
    batch = session.scalar(query, {"id": row_id})
    if batch is None:
        raise not_found()
    return open_batch(session, user, batch.id, "reviewer")


def _batch_of_task(task_id: PathId, session: Db, user: Caller) -> Batch:
    return _open(session, user, _BATCH_OF_TASK, task_id)


TaskBatch = Annotated[Batch, Depends(_batch_of_task)]


@router.post("/batches/{batch_id}/claims")
def claim_tasks(
    batch_id: PathId, session: Db, user: Caller, _: Gettext, body: ClaimIn | None = None
) -> Claims:
    """Take answers to grade, starting with any that you already hold.

    The list is empty while there is nothing to do, which may be only until the model has caught
    up: ask again until the batch's state is `done`.
    """
    batch, body = _open(session, user, _BATCH, batch_id), body or ClaimIn()
    claimed = serving.next_tasks(session, user, batch, min(body.limit, MOST_CLAIMED), body.have)
    described = describe(session, batch, claimed, _)
    commit_now(session)
    return described


@router.delete("/batches/{batch_id}/claims", status_code=204)
def release_claims(
    batch: SeenBatch,
    session: Db,
    user: Caller,
    user_id: Annotated[int | None, Query(ge=1, le=LARGEST_ID)] = None,
) -> None:
    """Give back the answers that you hold. Naming a grader frees those taken offline too.

    Only a teacher may name someone else.
    """
    if user_id not in (None, user.id):
        open_batch(session, user, batch.id, "teacher")
    claims.release(session, batch, user_id or user.id, offline_too=user_id is not None)


@router.get("/tasks/{task_id}")
def get_task(task_id: PathId, batch: TaskBatch, session: Db, _: Gettext) -> TaskOut:
    for task in describe(session, batch, [task_id], _).tasks:
        return task
    raise not_found()


@router.post("/tasks/{task_id}/grade")
def grade_task(task_id: PathId, body: GradeIn, session: Db, user: Caller) -> SavedGrade:
    """Safe to repeat. A 409 means that the rubric changed, or that someone else has the answer."""
    batch = _batch_of_task(task_id, session, user)
    saved = saves.grade_task(session, user, batch, task_id, body)
    commit_now(session)
    return saved


@router.post("/tasks/{task_id}/skip", status_code=204)
def skip_task(task_id: PathId, batch: TaskBatch, session: Db, user: Caller) -> None:
    """Leave an answer to another grader. It comes back to you only when nothing else is left."""
    claims.skip(session, user, batch, task_id)


@router.post("/tasks/{task_id}/pass", status_code=204)
def pass_task(task_id: PathId, body: PassIn, batch: TaskBatch, session: Db, user: Caller) -> None:
    """Hand an answer that you hold to the course's teachers."""
    claims.pass_to_lead(session, user, batch, task_id, body.note)


def describe(session: Session, batch: Batch, task_ids: Sequence[int], _: Translate) -> Claims:
    """Tasks as their grader sees them, in this order."""
    shown, version = {}, batch.question.rubric_version
    for task, text, version in session.execute(_SHOWN, {"tasks": task_ids}) if task_ids else ():
        rubric = rubric_of(session, batch.question, version)
        shown[task.id] = TaskOut(
            id=task.id,
            text=text,
            version=task.version,
            items=[item.key for item in task.asked(rubric)],
            count=task.size,
            length=length_of(text),
            broken_rules=describe_rules(rubric.broken_by(text), _),
            blind=task.blind,
        )
    return Claims(tasks=[shown[each] for each in task_ids if each in shown], rubric_version=version)
