from collections import Counter
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import or_, select

from marutsuke.calibration.freezes import has_void_audit
from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.batches import unreleased_batches
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer
from marutsuke.exams.results import results_of
from marutsuke.exams.schemas import Source
from marutsuke.fields import Line
from marutsuke.questions import service as questions
from marutsuke.questions.api import LedQuestion
from marutsuke.review import claims
from marutsuke.sheets.table import MAX_FILE_BYTES
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()
PAGE_SIZE = 100


@router.get("/questions/{question_id}/upload")
def upload(request: Request, question: LedQuestion, session: Db) -> Response:
    return render(
        request,
        "exams/upload.html",
        question=questions.describe(session, question),
        open_batches=unreleased_batches(session, question.id),
        most_bytes=MAX_FILE_BYTES,
    )


@router.get("/batches/{batch_id}")
def overview(request: Request, batch: LedBatch, session: Db, gettext: Gettext) -> Response:
    ledger = load_ledger(session, batch)
    status = progress.describe(session, ledger, gettext)
    return render(
        request,
        "exams/batch.html",
        question=batch.question,
        batch=status,
        holders=claims.holders(session, batch),
        void=not (ledger.accepted or status.assurance)
        and has_void_audit(session, batch, ledger.rubric),
    )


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
        "exams/results.html",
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
