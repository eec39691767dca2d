from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import or_, select

from marutsuke.db import find
from marutsuke.exams import progress
from marutsuke.exams.api import AnswerBatch, LedBatch
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer
from marutsuke.exams.results import Scoresheet, results_of
from marutsuke.exams.schemas import Source
from marutsuke.fields import Line
from marutsuke.results.corrections import count_identical
from marutsuke.results.history import history
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.templates import render

router = APIRouter()
PAGE_SIZE = 100


@router.get("/batches/{batch_id}/results")
def results(
    request: Request,
    batch: LedBatch,
    session: Db,
    show: Literal[Source, "open", "conflict", ""] = "",
    search: Line = "",
    page: Annotated[int, Query(ge=1)] = 1,
) -> Response:
    ledger = load_ledger(session, batch)
    everyone = results_of(ledger)
    matching = select(Answer.id).filter_by(batch_id=batch.id)
    if search:
        fields = (Answer.external_id, Answer.name, Answer.text)
        matching = matching.where(or_(*(f.icontains(search, autoescape=True) for f in fields)))
    found = set(session.scalars(matching))
    chosen = [
        result
        for result in everyone
        if result.answer_id in found
        and (show in ("", result.source or "open") or (show == "conflict" and result.conflict))
    ]
    shown = chosen[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    answers = select(Answer).where(Answer.id.in_([result.answer_id for result in shown]))
    return render(
        request,
        "results/results.html",
        question=batch.question,
        batch=progress.describe(session, ledger),
        items=ledger.rubric.items,
        rows=list(zip(shown, session.scalars(answers.order_by(Answer.id)), strict=True)),
        totals=sorted(Counter(r.total for r in everyone if r.total is not None).items()),
        conflicts=sum(result.conflict for result in everyone),
        filters={"show": show, "search": search},
        page=page,
        pages=max(-(-len(chosen) // PAGE_SIZE), 1),
    )


@router.get("/answers/{answer_id}")
def one_answer(request: Request, answer_id: PathId, batch: AnswerBatch, session: Db) -> Response:
    answer, ledger = find(session, Answer, answer_id), load_ledger(session, batch)
    row = next(row for row in ledger.answers if row.id == answer.id)
    return render(
        request,
        "results/answer.html",
        batch=batch,
        question=batch.question,
        items=ledger.rubric.items,
        answer=answer,
        result=Scoresheet(ledger).result(row),
        identical=count_identical(session, batch, answer),
        history=history(session, batch, answer),
    )
