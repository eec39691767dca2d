from fastapi import APIRouter, Request, Response
from sqlalchemy import select

from marutsuke.accounts.api import LedCourse
from marutsuke.web.dependencies import Db
from marutsuke.web.templates import render
from marutsuke.webhooks.models import Delivery
from marutsuke.webhooks.service import webhooks_of

router = APIRouter()
_SHOWN = 20


@router.get("/courses/{course_id}/webhooks")
def webhooks(request: Request, course: LedCourse, session: Db) -> Response:
    newest = select(Delivery).order_by(Delivery.id.desc()).limit(_SHOWN)
    logs = [
        (webhook, session.scalars(newest.filter_by(webhook_id=webhook.id)).all())
        for webhook in webhooks_of(session, course.id)
    ]
    return render(request, "webhooks/webhooks.html", course=course, logs=logs)
