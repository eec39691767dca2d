"""A course's webhooks."""

import base64
import secrets
from collections.abc import Sequence
from contextlib import suppress

from httpx2 import URL
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.courses import open_course
from marutsuke.accounts.models import Course, User
from marutsuke.db import find
from marutsuke.errors import ConflictError
from marutsuke.settings import Settings
from marutsuke.webhooks.addresses import UnknownHostError, allowed_addresses
from marutsuke.webhooks.models import Webhook
from marutsuke.webhooks.schemas import WebhookIn

MOST_PER_COURSE = 10


def webhooks_of(session: Session, course_id: int) -> Sequence[Webhook]:
    query = select(Webhook).filter_by(course_id=course_id).order_by(Webhook.id)
    return session.scalars(query).all()


def open_webhook(session: Session, user: User, webhook_id: int) -> Webhook:
    webhook = find(session, Webhook, webhook_id)
    open_course(session, user, webhook.course_id, "teacher")
    return webhook


def add_webhook(session: Session, settings: Settings, course: Course, body: WebhookIn) -> Webhook:
    if len(webhooks_of(session, course.id)) >= MOST_PER_COURSE:
        raise ConflictError("A course can have {count} webhooks at most.", count=MOST_PER_COURSE)
    with suppress(UnknownHostError):
        allowed_addresses(settings, URL(str(body.url)))
    webhook = Webhook(
        course_id=course.id,
        url=str(body.url),
        events=list(dict.fromkeys(body.events)),
        secret=f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}",
    )
    session.add(webhook)
    session.flush()
    return webhook
