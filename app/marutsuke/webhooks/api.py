from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Depends
from sqlalchemy import select

from marutsuke.accounts.api import LedCourse
from marutsuke.accounts.auth import Caller
from marutsuke.db import find
from marutsuke.web.dependencies import Db, PathId, SiteSettings
from marutsuke.web.paging import Page, Paging
from marutsuke.webhooks import deliveries, news, service
from marutsuke.webhooks.models import Delivery, Webhook
from marutsuke.webhooks.schemas import DeliveryOut, NewWebhook, WebhookIn, WebhookOut

router = APIRouter(tags=["webhooks"])


def _led_webhook(webhook_id: PathId, session: Db, user: Caller) -> Webhook:
    return service.open_webhook(session, user, webhook_id)


LedWebhook = Annotated[Webhook, Depends(_led_webhook)]


@router.post("/courses/{course_id}/webhooks", status_code=201, response_model=NewWebhook)
def add_webhook(body: WebhookIn, course: LedCourse, session: Db, settings: SiteSettings) -> Webhook:
    webhook = service.add_webhook(session, settings, course, body)
    news.take_stock(session, course.id)
    return webhook


@router.get("/courses/{course_id}/webhooks", response_model=list[WebhookOut])
def list_webhooks(course: LedCourse, session: Db) -> Sequence[Webhook]:
    return service.webhooks_of(session, course.id)


@router.delete("/webhooks/{webhook_id}", status_code=204)
def delete_webhook(webhook: LedWebhook, session: Db) -> None:
    session.delete(webhook)


@router.get("/webhooks/{webhook_id}/deliveries")
def list_deliveries(webhook: LedWebhook, session: Db, paging: Paging) -> Page[DeliveryOut]:
    """The last 30 days' events, each with its attempts."""
    query = select(Delivery).filter_by(webhook_id=webhook.id)
    return paging.page(session, query, DeliveryOut.model_validate)


@router.post("/deliveries/{delivery_id}/retry", status_code=204)
def retry_delivery(delivery_id: PathId, session: Db, user: Caller) -> None:
    """Send it again now, whatever became of it."""
    delivery = find(session, Delivery, delivery_id)
    service.open_webhook(session, user, delivery.webhook_id)
    deliveries.send_again(delivery)
