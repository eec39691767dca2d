"""Prometheus metrics, and a log line for each request."""

import logging
import time
from dataclasses import dataclass

from prometheus_client import REGISTRY, CollectorRegistry, Gauge, Histogram, generate_latest
from sqlalchemy import func, select
from sqlalchemy.orm import Session
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from marutsuke.db import now
from marutsuke.jobs.models import ACTIVE, QUEUES, Job
from marutsuke.review.models import Grade, Task
from marutsuke.webhooks.models import Delivery

_REQUESTS = Histogram("marutsuke_request_seconds", "Time to answer.", ["route", "status"])
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Observed:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self.app(scope, receive, send_noting_status)
        finally:
            # The route's name, since an address can hold a student's id or their words.
            route = getattr(scope.get("route"), "name", None) or "other"
            seconds = round(time.perf_counter() - started, 4)
            _REQUESTS.labels(route, status).observe(seconds)
            user = scope.get("state", {}).get("me", {}).get("id")
            fields = {"route": route, "status": status, "seconds": seconds, "user_id": user}
            log.info("request", extra=fields)


def exposition(session: Session) -> bytes:
    """This process's requests, and the whole site's work as the database has it."""
    site = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"marutsuke_{name}", meaning, labels, registry=site)

    jobs = gauge("jobs", "Jobs that are queued, running or failed.", "queue", "state")
    waited = gauge("oldest_job_seconds", "The age of the oldest queued job.", "queue")
    for queue in QUEUES:
        for state in (*ACTIVE, "failed"):
            query = select(func.count(), func.min(Job.created_at)).filter_by(queue=queue)
            count, oldest = session.execute(query.filter_by(state=state)).one()
            jobs.labels(queue, state).set(count)
            if state == "queued":
                waited.labels(queue).set((now() - oldest).total_seconds() if count else 0)
    for name, meaning, rows in (
        ("grades", "Grades stored.", select(Grade.id)),
        ("open_tasks", "Answers waiting for a person.", select(Task.id).filter_by(state="open")),
        ("deliveries_due", "Webhooks to send.", select(Delivery.id).filter_by(state="pending")),
    ):
        total = session.scalars(select(func.count()).select_from(rows.subquery())).one()
        gauge(name, meaning).set(total)
    return generate_latest(REGISTRY) + generate_latest(site)
