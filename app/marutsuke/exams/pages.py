from fastapi import APIRouter, Request, Response

from marutsuke.calibration.freezes import has_void_audit
from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.service import batches_in
from marutsuke.questions.models import rubric_of
from marutsuke.review import claims, referrals
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/batches/{batch_id}")
def overview(request: Request, batch: LedBatch, session: Db, gettext: Gettext) -> Response:
    status = progress.status(session, batch, gettext)
    return render(
        request,
        "exams/batch.html",
        question=batch.question,
        batch=status,
        alone=len(batches_in(session, batch.exam_id)) == 1,
        waiting=referrals.waiting(session, batch),
        holders=claims.holders(session, batch),
        void=not (status.estimated_rmse is not None or status.assurance)
        and has_void_audit(session, batch, rubric_of(session, batch.question)),
    )
