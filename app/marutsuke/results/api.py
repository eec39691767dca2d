from typing import Annotated

from fastapi import APIRouter, Query

from marutsuke.accounts.auth import Caller
from marutsuke.db import find
from marutsuke.exams import progress
from marutsuke.exams.api import AnswerBatch, LedBatch
from marutsuke.exams.models import Answer
from marutsuke.exams.schemas import ResultOut
from marutsuke.results import corrections, history, search
from marutsuke.results.columns import results_now
from marutsuke.results.insights import Insights, insights_of
from marutsuke.results.schemas import CorrectionIn, Event, ResultPage
from marutsuke.review.models import Grade
from marutsuke.review.schemas import GradeOut
from marutsuke.sheets.table import MAX_ROWS
from marutsuke.web.dependencies import Db, PathId

router = APIRouter(tags=["results"])


@router.get("/batches/{batch_id}/results")
def list_results(
    batch: LedBatch,
    session: Db,
    filters: search.Filtering,
    cursor: Annotated[str, Query(pattern=r"^[0-9]{0,10}$")] = "",
    limit: Annotated[int, Query(ge=1, le=MAX_ROWS)] = 10_000,
) -> ResultPage:
    """In the order of upload. The model's scores appear once the audit has proven the target."""
    watermark = search.watermark(session, batch)
    found = search.matching(session, batch, filters, int(cursor or 0), limit + 1)
    results = results_now(session, batch, found[:limit])
    return ResultPage(
        assurance=progress.status(session, batch).assurance,
        results=[ResultOut(**result._asdict()) for result in results],
        next_cursor=str(found[limit - 1]) if len(found) > limit else None,
        next_updated_since=watermark,
    )


@router.get("/batches/{batch_id}/insights")
def get_insights(batch: LedBatch, session: Db) -> Insights:
    """How the answers that have a score so far did, and where they lost points."""
    return insights_of(session, batch)


@router.get("/answers/{answer_id}/history")
def get_history(answer_id: PathId, batch: AnswerBatch, session: Db) -> list[Event]:
    return history.history(session, batch, find(session, Answer, answer_id))


@router.get("/answers/{answer_id}/grades")
def list_grades(answer_id: PathId, batch: AnswerBatch, session: Db) -> list[GradeOut]:
    grades = history.grades_on(session, batch, find(session, Answer, answer_id))
    return [history.describe(session, batch, grade) for grade in grades]


@router.post("/answers/{answer_id}/grades", status_code=201)
def correct_grade(
    answer_id: PathId, body: CorrectionIn, batch: AnswerBatch, session: Db, user: Caller
) -> GradeOut:
    """Change a result, before or after the release. The earlier grades stay in its history."""
    grade_id = corrections.correct(session, user, batch, find(session, Answer, answer_id), body)
    return history.describe(session, batch, find(session, Grade, grade_id))
