"""The web application."""

from asyncio import Semaphore
from copy import copy
from functools import cache
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from limits.aio.storage import MemoryStorage
from limits.aio.strategies import FixedWindowRateLimiter
from starlette.datastructures import State

from marutsuke.accounts.auth import check_csrf
from marutsuke.db import CONNECTIONS, Database
from marutsuke.features import modules_ending_in
from marutsuke.integrations.idempotency import Idempotency, document_header
from marutsuke.operations.metrics import Observed
from marutsuke.settings import Settings
from marutsuke.sheets.table import MAX_FILE_BYTES
from marutsuke.web import problems
from marutsuke.web.headers import SecurityHeaders


def create_app(settings: Settings, database: Database) -> FastAPI:
    app = copy(_routed())
    app.state = State()
    app.state.settings, app.state.database = settings, database
    app.state.turns = Semaphore(CONNECTIONS)
    app.state.limiter = FixedWindowRateLimiter(MemoryStorage())
    return app


@cache
def _routed() -> FastAPI:
    """All that is the same for every site. It is slow to build, and tests start hundreds."""
    app = FastAPIOffline(
        title="marutsuke",
        summary="Grade short written answers together with a model, within a proven error bound.",
        version=version("marutsuke"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    for module in modules_ending_in("api"):
        app.include_router(
            module.router,
            prefix="/api/v1",
            dependencies=[Depends(check_csrf)],
            responses=problems.DOCUMENTED,
        )
    for module in modules_ending_in("pages"):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("marutsuke_frontend", "static")]))
    document_header(app)

    problems.handle_errors(app)
    app.add_middleware(Idempotency)
    # A file just over its own limit still gets through, to be refused with a better message.
    app.add_middleware(problems.BodyLimit, max_body_size=2 * MAX_FILE_BYTES)
    app.add_middleware(SecurityHeaders)
    app.add_middleware(Observed)
    return app
