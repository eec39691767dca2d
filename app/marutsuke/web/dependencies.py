"""What routes ask FastAPI for."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, Path, Request
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from marutsuke.fields import LARGEST_ID
from marutsuke.settings import Settings


@asynccontextmanager
async def session_in_turn(request: Request) -> AsyncIterator[Session]:
    """Whatever the caller has not committed by the end is rolled back."""
    # Waiting here takes no thread. Otherwise a crowd waiting for a connection or a lock could
    # take every thread, and leave none for the request that holds it.
    async with request.app.state.turns:
        session = request.app.state.database.session()
        try:
            yield session
        finally:
            if session.in_transaction():
                await run_in_threadpool(session.close)


async def _transaction(request: Request) -> AsyncIterator[Session]:
    if lent := getattr(request.state, "session", None):
        yield lent  # Whoever lent it has more to store, and commits.
        return
    async with session_in_turn(request) as session:
        session.info["may_commit"] = True
        yield session
        if session.in_transaction():
            await run_in_threadpool(session.commit)


def commit_now(session: Session) -> None:
    """The last step of a route whose locks graders queue for. It spares them changes of thread."""
    if session.info.get("may_commit"):
        session.commit()


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


def site_url(request: Request) -> str:
    return request.app.state.settings.public_url or str(request.base_url)


def is_https(request: Request) -> bool:
    """A proxy says so in a header, and the site's public address does if the proxy does not."""
    public_url = request.app.state.settings.public_url or ""
    return request.url.scheme == "https" or public_url.startswith(f"https://{request.url.netloc}")


# The function scope commits before the response leaves: what is acknowledged is stored.
Db = Annotated[Session, Depends(_transaction, scope="function")]
SiteSettings = Annotated[Settings, Depends(_settings)]
PathId = Annotated[int, Path(ge=1, le=LARGEST_ID)]
