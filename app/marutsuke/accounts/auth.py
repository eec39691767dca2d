"""Who is calling: a bearer token, or a browser's session cookie with its CSRF token."""

import secrets
from typing import Annotated

from fastapi import Depends, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from marutsuke.accounts import credentials
from marutsuke.accounts.models import User
from marutsuke.errors import ForbiddenError, SignInError
from marutsuke.web.dependencies import Db

COOKIE = "marutsuke_session"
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
        secure=request.url.scheme == "https",
    )


async def check_csrf(request: Request, bearer: _Bearer) -> None:
    """Guards the whole API. With a bearer token the cookie is ignored, so nothing is at stake."""
    if bearer or request.method == "GET":
        return
    cookie = request.cookies.get(COOKIE)
    if not cookie:
        raise _not_signed_in()
    sent = request.headers.get("X-CSRF-Token", "")
    if not secrets.compare_digest(sent.encode(), csrf_token(cookie).encode()):
        raise ForbiddenError("This page is out of date. Reload it and try again.")


def _current_user(request: Request, session: Db, bearer: _Bearer) -> User:
    if bearer:
        user = credentials.holder(session, "token", bearer.credentials)
    else:
        user = credentials.holder(session, "session", request.cookies.get(COOKIE, ""))
    if user is None:
        raise _not_signed_in()
    # An error page is rendered after the transaction, when the row can no longer be read.
    request.state.me = {"label": user.label, "role": user.role}
    return user


def _not_signed_in() -> SignInError:
    return SignInError("Sign in, or send a valid API token as “Authorization: Bearer TOKEN”.")


Caller = Annotated[User, Depends(_current_user)]
