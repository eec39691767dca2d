from datetime import datetime
from typing import Any, get_args

from pydantic import Field, HttpUrl

from marutsuke.fields import Body, Reply
from marutsuke.webhooks.models import DeliveryState, EventType


class WebhookIn(Body):
    url: HttpUrl
    events: list[EventType] = Field(list(get_args(EventType)), min_length=1, max_length=10)


class WebhookOut(Reply):
    id: int
    url: str
    events: list[EventType]
    created_at: datetime


class NewWebhook(WebhookOut):
    secret: str = Field(description="Verifies each delivery's signature. It is shown this once.")


class Attempt(Reply):
    at: datetime
    status: int | None = Field(None, description="The HTTP status of the receiver's reply.")
    error: str | None = None


class DeliveryOut(Reply):
    id: int
    message_id: str = Field(description="The webhook-id header, the same in every attempt.")
    type: EventType
    data: dict[str, Any]
    state: DeliveryState
    attempts: list[Attempt]
    created_at: datetime
