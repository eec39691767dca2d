from fastapi import APIRouter, Request, Response

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import role_in
from marutsuke.exams.api import SeenBatch
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/batches/{batch_id}/grade")
def grading_screen(request: Request, batch: SeenBatch, session: Db, user: Caller) -> Response:
    leads = role_in(session, user, batch.question.course_id) == "teacher"
    return render(request, "room/grade.html", batch=batch, question=batch.question, leads=leads)
