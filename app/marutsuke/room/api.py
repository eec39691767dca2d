from fastapi import APIRouter
from sqlalchemy import exists, select

from marutsuke.accounts.auth import Caller
from marutsuke.calibration.store import ModelStore
from marutsuke.db import find
from marutsuke.engine.differences import differences
from marutsuke.engine.highlights import pieces
from marutsuke.exams.api import SeenBatch
from marutsuke.exams.models import Batch
from marutsuke.questions.api import LedQuestion
from marutsuke.review import teams
from marutsuke.review.api import TaskBatch, describe
from marutsuke.review.models import Task
from marutsuke.room import groups
from marutsuke.room.help import help_with, turn_suggestions
from marutsuke.room.schemas import Group, GroupIn, Help, HelpSettings, NextBatch
from marutsuke.web.dependencies import Db, PathId, SiteSettings
from marutsuke.web.language import Gettext

router = APIRouter(tags=["grading screen"])


@router.post("/batches/{batch_id}/groups")
def claim_group(
    batch: SeenBatch, session: Db, user: Caller, _: Gettext, body: GroupIn | None = None
) -> Group:
    """Take up to 12 answers that are likely to share a grade, and grade each with `in_group`.

    Blind tasks, long answers and the model's random sample are never in the group: they
    follow it, to be graded one by one.
    """
    task_ids, together = groups.claim_group(session, user, batch, (body or GroupIn()).have)
    claimed = describe(session, batch, task_ids, _)
    texts = [task.text for task in claimed.tasks[:together]]
    cut = [pieces(text, differences(text, texts[0], batch.question.language)) for text in texts]
    return Group(**vars(claimed), together=together, pieces=cut)


@router.get("/tasks/{task_id}/help")
def get_help(
    task_id: PathId, batch: TaskBatch, session: Db, user: Caller, settings: SiteSettings
) -> Help:
    """Empty for a blind task, and for one that is not yours."""
    return help_with(session, ModelStore(settings), user, batch, find(session, Task, task_id))


@router.put("/questions/{question_id}/help", status_code=204)
def set_help(body: HelpSettings, question: LedQuestion, session: Db) -> None:
    """Suggestions are off at first: markers tend to follow them."""
    turn_suggestions(session, question, on=body.suggestions)


@router.get("/batches/{batch_id}/next")
def get_next_batch(batch: SeenBatch, session: Db, user: Caller) -> NextBatch | None:
    """The exam's next question that has answers waiting for you, going round to the first."""
    waiting = exists().where(
        Task.batch_id == Batch.id,
        Task.state == "open",
        ~Task.for_lead,
        Task.first_grader_id.is_distinct_from(user.id),
    )
    query = select(Batch).where(Batch.exam_id == batch.exam_id, Batch.id != batch.id, waiting)
    for other in session.scalars(query.order_by(Batch.id < batch.id, Batch.id)):
        if teams.is_on_team(session, user, other.question):
            return NextBatch(batch_id=other.id, title=other.question.title)
    return None
