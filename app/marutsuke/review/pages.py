from fastapi import APIRouter, Request, Response

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import role_in
from marutsuke.db import find
from marutsuke.exams.api import AnswerBatch, SeenBatch
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer
from marutsuke.exams.results import Scoresheet
from marutsuke.review.corrections import count_identical
from marutsuke.review.history import history
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/batches/{batch_id}/grade")
def grading_screen(request: Request, batch: SeenBatch, session: Db, user: Caller) -> Response:
    leads = role_in(session, user, batch.question.course_id) == "teacher"
    return render(request, "review/grade.html", batch=batch, question=batch.question, leads=leads)


@router.get("/answers/{answer_id}")
def one_answer(request: Request, answer_id: PathId, batch: AnswerBatch, session: Db) -> Response:
    answer, ledger = find(session, Answer, answer_id), load_ledger(session, batch)
    row = next(row for row in ledger.answers if row.id == answer.id)
    return render(
        request,
        "review/answer.html",
        batch=batch,
        question=batch.question,
        items=ledger.rubric.items,
        answer=answer,
        result=Scoresheet(ledger).result(row),
        identical=count_identical(session, batch, answer),
        history=history(session, batch, answer),
    )
