"""Sending what is due, signed as Standard Webhooks, and trying again when that fails."""

import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import httpx2
import standardwebhooks
from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from marutsuke.db import Database, find, now
from marutsuke.errors import InputError
from marutsuke.settings import Settings
from marutsuke.webhooks.addresses import allowed_addresses
from marutsuke.webhooks.models import Delivery, Webhook

RETRY_AFTER = [timedelta(seconds=s) for s in (5, 60, 600, 3600, 4 * 3600, 12 * 3600, 24 * 3600)]
LOGGED_FOR = timedelta(days=30)
TIMEOUT_SECONDS = 10
_LEASE = timedelta(minutes=2)  # If its sender dies, a delivery is due again after this.


def webhooks_due(session: Session) -> Sequence[int]:
    return session.scalars(select(Delivery.webhook_id).where(_due()).distinct()).all()


def send_due(settings: Settings, database: Database, webhook_id: int) -> None:
    """Oldest first. No transaction is open while a receiver is waited for."""
    oldest = select(Delivery.id).filter_by(webhook_id=webhook_id).order_by(Delivery.id).limit(1)
    with httpx2.Client(timeout=TIMEOUT_SECONDS, trust_env=False) as client:
        while True:
            with database.transaction() as session:
                take = update(Delivery).where(Delivery.id.in_(oldest.where(_due())), _due())
                delivery = session.scalar(take.values(due_at=now() + _LEASE).returning(Delivery))
                if delivery is None:
                    return
                webhook = find(session, Webhook, webhook_id)
            attempt = {"at": now().isoformat()} | _post(client, settings, webhook, delivery)
            with database.transaction() as session:
                logged = update(Delivery).filter_by(id=delivery.id)
                session.execute(logged.values(_after(delivery, attempt)))


def send_again(delivery: Delivery) -> None:
    delivery.state, delivery.due_at = "pending", now()


def forget_old(session: Session) -> None:
    old = Delivery.state.in_(["delivered", "failed"]) & (Delivery.due_at < now() - LOGGED_FOR)
    if session.scalar(select(Delivery.id).where(old).limit(1)):
        session.execute(delete(Delivery).where(old))


def _due() -> ColumnElement[bool]:
    return (Delivery.state == "pending") & (Delivery.due_at <= now())


def _post(
    client: httpx2.Client, settings: Settings, webhook: Webhook, delivery: Delivery
) -> dict[str, Any]:
    """The reply's status, or what went wrong. Its body is never read, nor a redirect followed."""
    event = {"type": delivery.type, "timestamp": delivery.created_at.isoformat()}
    body, sent_at = json.dumps(event | {"data": delivery.data}), now()
    signature = standardwebhooks.Webhook(webhook.secret).sign(delivery.message_id, sent_at, body)
    url = httpx2.URL(webhook.url)
    headers = {
        "Host": url.netloc.decode(),
        "Content-Type": "application/json",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": signature,
    }
    try:
        addresses = allowed_addresses(settings, url)
    except InputError as error:
        return {"error": str(error)}
    failure = {}
    for address in addresses:
        pinned, named = url.copy_with(host=address), {"sni_hostname": url.raw_host.decode()}
        try:
            with client.stream(
                "POST", pinned, content=body, headers=headers, extensions=named
            ) as reply:
                return {"status": reply.status_code}
        except httpx2.HTTPError as error:
            failure = {"error": type(error).__name__}
    return failure


def _after(delivery: Delivery, attempt: dict[str, Any]) -> dict[str, Any]:
    logged = {"attempts": [*delivery.attempts, attempt], "due_at": now()}
    if httpx2.codes.is_success(attempt.get("status", 0)):
        return logged | {"state": "delivered"}
    if len(delivery.attempts) >= len(RETRY_AFTER):
        return logged | {"state": "failed"}
    return logged | {"due_at": now() + RETRY_AFTER[len(delivery.attempts)]}
