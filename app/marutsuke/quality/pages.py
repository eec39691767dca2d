from fastapi import APIRouter, Request, Response

from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.ledger import audits_of
from marutsuke.quality import agreement
from marutsuke.quality.service import abridged_certificate
from marutsuke.questions.models import rubric_of
from marutsuke.review.comparing import item_names
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/batches/{batch_id}/certificate")
def certificate(request: Request, batch: LedBatch, session: Db, gettext: Gettext) -> Response:
    status, audits = progress.status(session, batch), audits_of(session, batch)
    return render(
        request,
        "quality/certificate.html",
        question=batch.question,
        batch=status,
        agreement=agreement.report(session, batch, audits),
        item_names=item_names(rubric_of(session, batch.question, batch.rubric_version)),
        certificate=status.certificate
        and abridged_certificate(session, batch, status, audits, gettext),
    )
