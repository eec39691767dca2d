"""What routes ask FastAPI for."""

from collections.abc import AsyncIterator, Iterator
from typing import Annotated

from fastapi import Depends, Path, Request
from sqlalchemy.orm import Session

from marutsuke.fields import LARGEST_ID
from marutsuke.settings import Settings


async def _turn(request: Request) -> AsyncIterator[None]:
    # Waiting here takes no thread. Otherwise a crowd waiting for a connection or a lock could
    # take every thread, and leave none for the request that holds it.
    async with request.app.state.turns:
        yield


def _transaction(
    request: Request, _: Annotated[None, Depends(_turn, scope="function")]
) -> Iterator[Session]:
    with request.app.state.database.transaction() as session:
        yield session


async def _settings(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


def site_url(request: Request) -> str:
    return request.app.state.settings.public_url or str(request.base_url)


# The function scope commits before the response leaves: what is acknowledged is stored.
Db = Annotated[Session, Depends(_transaction, scope="function")]
SiteSettings = Annotated[Settings, Depends(_settings)]
PathId = Annotated[int, Path(ge=1, le=LARGEST_ID)]
