"""How a browser signs in and out. Programs use tokens instead, so none of this is in the docs."""

from fastapi import APIRouter, Request, Response
from sqlalchemy.orm import Session

from marutsuke.accounts import auth, credentials, rates, users
from marutsuke.accounts.auth import WholeAccount
from marutsuke.accounts.models import Credential, CredentialKind, User
from marutsuke.accounts.schemas import (
    LinkUse,
    PasswordChange,
    PasswordLinkUse,
    SetupLinkUse,
    SignIn,
)
from marutsuke.db import find
from marutsuke.errors import ConflictError
from marutsuke.web.dependencies import Db

router = APIRouter(prefix="/session", include_in_schema=False)


@router.post("", status_code=204)
def sign_in(body: SignIn, request: Request, response: Response, session: Db) -> None:
    _start(request, response, session, _authenticate(request, session, body.email, body.password))


@router.delete("", status_code=204)
def sign_out(request: Request, response: Response, session: Db) -> None:
    cookie = request.cookies.get(auth.COOKIE, "")
    credentials.revoke(session, Credential.digest == credentials.digest(cookie))
    response.delete_cookie(auth.COOKIE)


@router.post("/setup-link", status_code=204)
def create_first_admin(
    body: SetupLinkUse, request: Request, response: Response, session: Db
) -> None:
    credentials.redeem(session, "setup-link", body.secret)
    if users.has_admin(session):
        raise ConflictError("This site already has an administrator. Sign in instead.")
    user = users.add_user(session, body.email, "admin", body.name)
    users.set_password(session, user, body.password)
    _start(request, response, session, user)


@router.post("/password-link", status_code=204)
def choose_password(
    body: PasswordLinkUse, request: Request, response: Response, session: Db
) -> None:
    user = _redeem(session, "password-link", body.secret)
    users.set_password(session, user, body.password)
    _start(request, response, session, user)


@router.post("/sign-in-link", status_code=204)
def sign_in_by_link(body: LinkUse, request: Request, response: Response, session: Db) -> None:
    _start(request, response, session, _redeem(session, "sign-in-link", body.secret))


@router.put("/password", status_code=204)
def change_password(
    body: PasswordChange, request: Request, response: Response, session: Db, user: WholeAccount
) -> None:
    _authenticate(request, session, user.email, body.current)
    users.set_password(session, user, body.password)
    _start(request, response, session, user)


def _authenticate(request: Request, session: Session, email: str, password: str) -> User:
    rates.count_password(request, email)
    user = users.authenticate(session, email, password)
    rates.forget_passwords(request, email)
    return user


def _redeem(session: Session, kind: CredentialKind, secret: str) -> User:
    return find(session, User, credentials.redeem(session, kind, secret) or 0)


def _start(request: Request, response: Response, session: Session, user: User) -> None:
    auth.set_cookie(request, response, credentials.issue(session, "session", user))
