from fastapi import APIRouter, Request, Response

from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.ledger import load_ledger
from marutsuke.quality import agreement
from marutsuke.quality.service import issue_certificate
from marutsuke.review.comparing import item_names
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/batches/{batch_id}/certificate")
def certificate(request: Request, batch: LedBatch, session: Db, gettext: Gettext) -> Response:
    ledger = load_ledger(session, batch)
    status = progress.describe(session, ledger)
    return render(
        request,
        "quality/certificate.html",
        question=batch.question,
        batch=status,
        agreement=agreement.report(session, ledger),
        item_names=item_names(ledger.rubric),
        certificate=status.certificate and issue_certificate(session, ledger, status, gettext),
    )
