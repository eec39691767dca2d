from datetime import UTC, datetime
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query

from marutsuke.accounts.auth import Caller
from marutsuke.db import find
from marutsuke.exams import progress
from marutsuke.exams.api import AnswerBatch, LedBatch
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer
from marutsuke.exams.results import Scoresheet
from marutsuke.exams.schemas import ResultOut, Results
from marutsuke.results import corrections, history
from marutsuke.results.schemas import CorrectionIn
from marutsuke.review.schemas import GradeOut
from marutsuke.sheets.table import MAX_ROWS
from marutsuke.web.dependencies import Db, PathId

router = APIRouter(tags=["results"])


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


@router.get("/answers/{answer_id}/grades")
def list_grades(answer_id: PathId, batch: AnswerBatch, session: Db) -> list[GradeOut]:
    return history.history(session, batch, find(session, Answer, answer_id))


@router.post("/answers/{answer_id}/grades", status_code=201)
def correct_grade(
    answer_id: PathId, body: CorrectionIn, batch: AnswerBatch, session: Db, user: Caller
) -> GradeOut:
    """Change a result, before or after the release. The earlier grades stay in its history."""
    answer = find(session, Answer, answer_id)
    corrections.correct(session, user, batch, answer, body)
    return history.history(session, batch, answer)[-1]
