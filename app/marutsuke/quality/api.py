from fastapi import APIRouter

from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.ledger import load_ledger
from marutsuke.quality.certificate import Certificate
from marutsuke.quality.service import issue_certificate
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext

router = APIRouter(tags=["batches"])


@router.get("/batches/{batch_id}/certificate")
def get_certificate(batch: LedBatch, session: Db, gettext: Gettext) -> Certificate:
    """The bound and its evidence, with no student's id or text. `marutsuke verify` checks it."""
    ledger = load_ledger(session, batch)
    return issue_certificate(session, ledger, progress.describe(session, ledger), gettext)
