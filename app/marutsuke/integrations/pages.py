from fastapi import APIRouter, Request, Response

from marutsuke.exams import progress
from marutsuke.integrations import collections
from marutsuke.questions.api import LedQuestion
from marutsuke.web.dependencies import Db, site_url
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/questions/{question_id}/open-batch")
def open_batch(request: Request, question: LedQuestion, session: Db) -> Response:
    batch = collections.open_batch_of(session, question.id)
    return render(
        request,
        "integrations/open_batch.html",
        question=question,
        batch=batch and progress.status(session, batch),
        closing=collections.closing_of(session, question.id),
        address=f"{site_url(request).rstrip('/')}/api/v1/questions/{question.id}/answers",
    )
