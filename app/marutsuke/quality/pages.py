from fastapi import APIRouter, Request, Response

from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.ledger import load_ledger
from marutsuke.quality.service import issue_certificate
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
        certificate=status.certificate and issue_certificate(session, ledger, status, gettext),
    )
