from fastapi import APIRouter, Request, Response

from marutsuke.accounts.auth import Caller
from marutsuke.exams.api import SeenBatch
from marutsuke.exams.service import batches_in
from marutsuke.review.teams import leads
from marutsuke.room.help import suggestions_are_on
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/batches/{batch_id}/grade")
def grading_screen(request: Request, batch: SeenBatch, session: Db, user: Caller) -> Response:
    return render(
        request,
        "room/grade.html",
        batch=batch,
        question=batch.question,
        alone=len(batches_in(session, batch.exam_id)) == 1,
        marker_id=user.id,
        leads=leads(session, user, batch.question),
        suggestions=suggestions_are_on(session, batch.question),
    )
