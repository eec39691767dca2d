"""The web application."""

from asyncio import Semaphore
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from sqlalchemy import select

from marutsuke.accounts import api as accounts_api
from marutsuke.accounts import pages as accounts_pages
from marutsuke.accounts import session_api
from marutsuke.accounts.auth import check_csrf
from marutsuke.calibration import api as calibration_api
from marutsuke.calibration import pages as calibration_pages
from marutsuke.db import CONNECTIONS, Database
from marutsuke.exams import api as exams_api
from marutsuke.exams import pages as exams_pages
from marutsuke.jobs import api as jobs_api
from marutsuke.quality import api as quality_api
from marutsuke.quality import pages as quality_pages
from marutsuke.questions import api as questions_api
from marutsuke.questions import pages as questions_pages
from marutsuke.review import api as review_api
from marutsuke.review import pages as review_pages
from marutsuke.settings import Settings
from marutsuke.sheets.table import MAX_FILE_BYTES
from marutsuke.web import problems
from marutsuke.web.dependencies import Db
from marutsuke.web.headers import SecurityHeaders

_APIS = (
    questions_api,
    exams_api,
    quality_api,
    review_api,
    calibration_api,
    jobs_api,
    accounts_api,
    session_api,
)
_PAGES = (
    accounts_pages,
    questions_pages,
    exams_pages,
    review_pages,
    calibration_pages,
    quality_pages,
)


def create_app(settings: Settings, database: Database) -> FastAPI:
    app = FastAPIOffline(
        title="marutsuke",
        summary="Grade short written answers together with a model, within a proven error bound.",
        version=version("marutsuke"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.settings, app.state.database = settings, database
    app.state.turns = Semaphore(CONNECTIONS)
    app.state.limiter = MovingWindowRateLimiter(MemoryStorage())

    api = APIRouter(
        prefix="/api/v1", dependencies=[Depends(check_csrf)], responses=problems.DOCUMENTED
    )
    for module in _APIS:
        api.include_router(module.router)
    app.include_router(api)
    for module in _PAGES:
        app.include_router(module.router, include_in_schema=False)
    app.get("/healthz", include_in_schema=False)(_health)
    app.mount("/static", StaticFiles(packages=[("marutsuke_frontend", "static")]))

    problems.handle_errors(app)
    # A file just over its own limit still gets through, to be refused with a better message.
    app.add_middleware(problems.BodyLimit, max_body_size=2 * MAX_FILE_BYTES)
    app.add_middleware(SecurityHeaders)
    return app


def _health(session: Db) -> dict[str, str]:
    session.execute(select(1))
    return {"status": "ok"}
