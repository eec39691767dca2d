from fastapi import APIRouter, Request, Response

from marutsuke.accounts.auth import Caller
from marutsuke.exams import progress
from marutsuke.exams.api import SeenBatch
from marutsuke.questions import service
from marutsuke.questions.wording import describe_rules
from marutsuke.review import teams
from marutsuke.review.schemas import MOST_CLAIMED
from marutsuke.transfers import offline
from marutsuke.web.dependencies import Db
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/batches/{batch_id}/offline")
def mark_offline(
    request: Request, batch: SeenBatch, session: Db, user: Caller, _: Gettext
) -> Response:
    question = service.describe(session, batch.question)
    return render(
        request,
        "transfers/offline.html",
        question=question,
        rules=describe_rules(question.rules, _),
        batch=progress.status(session, batch),
        leads=teams.leads(session, user, batch.question),
        held=offline.held_offline(session, user, batch),
        most=MOST_CLAIMED,
    )
