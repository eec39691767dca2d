"""The web application."""

from asyncio import Semaphore
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from sqlalchemy import select

from marutsuke.accounts.auth import check_csrf
from marutsuke.db import CONNECTIONS, Database
from marutsuke.features import modules_ending_in
from marutsuke.settings import Settings
from marutsuke.sheets.table import MAX_FILE_BYTES
from marutsuke.web import problems
from marutsuke.web.dependencies import Db
from marutsuke.web.headers import SecurityHeaders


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
    for module in modules_ending_in("api"):
        api.include_router(module.router)
    app.include_router(api)
    for module in modules_ending_in("pages"):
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
