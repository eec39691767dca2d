"""Who is calling: a bearer token, or a browser's session cookie with its CSRF token."""

import secrets
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.concurrency import run_in_threadpool

from marutsuke.accounts import credentials, rates
from marutsuke.accounts.models import CredentialKind, User
from marutsuke.errors import ForbiddenError
from marutsuke.web.dependencies import Db, is_https

COOKIE = "marutsuke_session"
_READING = ("GET", "HEAD")
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def csrf_token(cookie: str) -> str:
    """Bound to the cookie, which no other site can read. Visitors have one before signing in."""
    return credentials.digest(f"csrf {cookie}")


def set_cookie(request: Request, response: Response, secret: str) -> None:
    response.set_cookie(
        COOKIE,
        secret,
        max_age=int(credentials.LIFETIMES["session"].total_seconds()),
        httponly=True,
        samesite="lax",
        secure=is_https(request),
    )


async def check_csrf(request: Request, bearer: _Bearer) -> None:
    """Guards the whole API. With a bearer token the cookie is ignored, so nothing is at stake."""
    if bearer or request.method in _READING:
        return
    cookie = request.cookies.get(COOKIE)
    if not cookie:
        raise credentials.not_signed_in()
    sent = request.headers.get("X-CSRF-Token", "")
    if not secrets.compare_digest(sent.encode(), csrf_token(cookie).encode()):
        raise ForbiddenError("This page is out of date. Reload it and try again.")


async def _current_user(request: Request, session: Db, bearer: _Bearer) -> User:
    secret = bearer.credentials if bearer else request.cookies.get(COOKIE, "")
    kind: CredentialKind = "token" if bearer else "session"
    found = await run_in_threadpool(credentials.holder, session, kind, secret)
    if found is None:
        raise credentials.not_signed_in()
    user, access = found
    # An error page is rendered after the transaction, when the row can no longer be read.
    request.state.me = {"id": user.id, "label": user.label, "role": user.role}
    await rates.count_request(request, user.id)
    if access == "read" and request.method not in _READING:
        raise ForbiddenError("This token can only read.")
    return user


Caller = Annotated[User, Depends(_current_user)]


async def _unconfined(user: Caller) -> User:
    if user.confined_to is not None:
        raise ForbiddenError("This token opens one course, and nothing outside it.")
    return user


WholeAccount = Annotated[User, Depends(_unconfined)]
"""The caller, for what belongs to no one course."""
