from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import Field

from marutsuke.accounts.auth import Caller
from marutsuke.errors import ConflictError
from marutsuke.exams.api import SeenBatch
from marutsuke.fields import Body, Reply
from marutsuke.questions.models import rubric_of
from marutsuke.review import claims
from marutsuke.review.api import describe
from marutsuke.review.schemas import MOST_CLAIMED
from marutsuke.transfers import offline
from marutsuke.transfers.task_sheet import write_sheet
from marutsuke.web.dependencies import Db
from marutsuke.web.downloads import documented_as, download
from marutsuke.web.language import Gettext

router = APIRouter(tags=["files"])


class LoanIn(Body):
    limit: int = Field(MOST_CLAIMED, ge=1, le=MOST_CLAIMED)


class Loan(Reply):
    tasks: int
    until: datetime | None


class RefusedRow(Reply):
    row: int
    reason: str


class Imported(Reply):
    saved: int
    unchanged: int = Field(description="Rows that an earlier import has saved already.")
    unfilled: int
    refused: list[RefusedRow]


@router.post("/batches/{batch_id}/offline-tasks")
def take_offline(batch: SeenBatch, session: Db, user: Caller, body: LoanIn | None = None) -> Loan:
    """Hold open tasks for three days. The spot check's draws are never among them."""
    claims.lend(session, user, batch, (body or LoanIn()).limit)
    held = offline.held_offline(session, user, batch)
    if not held:
        raise ConflictError("No answer can be taken offline just now. Go on marking on the screen.")
    return Loan(tasks=len(held), until=held[0].claimed_until)


@router.get(
    "/batches/{batch_id}/offline-tasks", response_class=Response, responses=documented_as("xlsx")
)
def download_offline_tasks(batch: SeenBatch, session: Db, user: Caller, _: Gettext) -> Response:
    """The tasks that you hold offline, as a workbook to fill in. It names no student."""
    held = [task.id for task in offline.held_offline(session, user, batch)]
    if not held:
        raise ConflictError("You hold no answers offline. Take some first.")
    tasks = describe(session, batch, held, _)
    sheet = write_sheet(tasks, rubric_of(session, batch.question, tasks.rubric_version), _)
    return download(sheet, f"{batch.question.title} {_('Mark in Excel')}", "xlsx")


@router.post("/batches/{batch_id}/offline-grades")
def import_offline_grades(
    batch: SeenBatch,
    file: UploadFile,
    session: Db,
    user: Caller,
    _: Gettext,
    rubric_checked: Annotated[
        bool, Form(description="The scores hold under a rubric that has changed since.")
    ] = False,
) -> Imported:
    """Save the filled-in rows, and say why any could not be. Safe to repeat."""
    data = file.file.read()
    outcome = offline.import_grades(session, user, batch, data, rubric_checked=rubric_checked)
    refused = [RefusedRow(row=row, reason=error.translated(_)) for row, error in outcome.refused]
    return Imported(**vars(outcome) | {"refused": refused})
