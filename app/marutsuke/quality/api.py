from fastapi import APIRouter

from marutsuke.exams.api import LedBatch
from marutsuke.quality.certificate import Certificate
from marutsuke.quality.service import issue_certificate
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext

router = APIRouter(tags=["batches"])


@router.get("/batches/{batch_id}/certificate")
def get_certificate(batch: LedBatch, session: Db, gettext: Gettext) -> Certificate:
    """The bound and its evidence, with no student's id or text. `marutsuke verify` checks it."""
    return issue_certificate(session, batch, gettext)
