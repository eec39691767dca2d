"""What a supervisor or a monitor asks."""

import tempfile

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from sqlalchemy import select

from marutsuke.accounts.api import Admin
from marutsuke.operations import metrics
from marutsuke.settings import Settings
from marutsuke.web.dependencies import Db, SiteSettings

router = APIRouter()
_PATIENCE_SECONDS = 2


@router.get("/healthz")
def health(session: Db) -> dict[str, str]:
    """Whether grades can be saved. They can while the broker is down."""
    session.execute(select(1))
    return {"status": "ok"}


@router.get("/readyz")
def readiness(session: Db, settings: SiteSettings) -> Response:
    """Whether the site has all that it needs to finish a batch."""
    health(session)
    checks = {"database": True, "storage": _can_write(settings)}
    if settings.broker_url:
        checks["broker"] = _answers(settings.broker_url)
    return JSONResponse(checks, 200 if all(checks.values()) else 503)


@router.get("/metrics")
def read_metrics(session: Db, _: Admin) -> Response:
    return Response(metrics.exposition(session), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _can_write(settings: Settings) -> bool:
    try:
        with tempfile.TemporaryFile(dir=settings.data_dir):
            return True
    except OSError:
        return False


def _answers(broker_url: str) -> bool:
    from celery import Celery
    from celery.exceptions import OperationalError

    try:
        app = Celery(broker=broker_url, set_as_current=False)
        with app.connection_for_write(connect_timeout=_PATIENCE_SECONDS) as broker:
            return bool(broker.ensure_connection(max_retries=0))
    except OperationalError:
        return False
