from fastapi import APIRouter, Request, Response

from marutsuke.calibration.freezes import has_void_audit
from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.ledger import load_ledger
from marutsuke.review import claims
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()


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
