from fastapi import APIRouter, Request, Response

from marutsuke.exams.batches import unreleased_batches
from marutsuke.questions import service as questions
from marutsuke.questions.api import LedQuestion
from marutsuke.sheets.table import MAX_FILE_BYTES
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/questions/{question_id}/upload")
def upload(request: Request, question: LedQuestion, session: Db) -> Response:
    return render(
        request,
        "transfers/upload.html",
        question=questions.describe(session, question),
        open_batches=unreleased_batches(session, question.id),
        most_bytes=MAX_FILE_BYTES,
    )
