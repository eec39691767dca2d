"""Accounts and their passwords."""

import re
from collections.abc import Sequence

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts import credentials
from marutsuke.accounts.models import Credential, Role, User
from marutsuke.errors import ConflictError, ForbiddenError, InputError, SignInError

SHORTEST_PASSWORD = 10
_hasher = PasswordHasher()


def add_user(session: Session, email: str, role: Role, name: str = "") -> User:
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", email.strip()):
        raise InputError("“{email}” is not an email address.", email=email)
    if user_by_email(session, email):
        raise ConflictError("{email} already has an account.", email=email)
    user = User(email=email.strip().lower(), role=role, name=name)
    session.add(user)
    session.flush()
    return user


def user_by_email(session: Session, email: str) -> User | None:
    return session.scalar(select(User).filter_by(email=email.strip().lower()))


def existing_user(session: Session, email: str) -> User:
    user = user_by_email(session, email)
    if user is None or not user.active:
        raise InputError("{email} has no account. An administrator can add one.", email=email)
    return user


def all_users(session: Session) -> Sequence[User]:
    return session.scalars(select(User).order_by(User.email)).all()


def has_admin(session: Session) -> bool:
    return session.scalar(select(User.id).filter_by(role="admin", active=True)) is not None


def require_admin(user: User) -> None:
    if user.role != "admin":
        raise ForbiddenError("Only an administrator can do this.")


def set_password(session: Session, user: User, password: str) -> None:
    """Also ends the user's sessions and links, in case the old password had leaked."""
    if len(password) < SHORTEST_PASSWORD:
        raise InputError("A password needs at least {count} characters.", count=SHORTEST_PASSWORD)
    user.password_hash = _hasher.hash(password)
    credentials.revoke(session, Credential.user_id == user.id, Credential.kind != "token")


def authenticate(session: Session, email: str, password: str) -> User:
    user = user_by_email(session, email)
    try:
        if user and user.active and user.password_hash:
            _hasher.verify(user.password_hash, password)
            return user
        _hasher.hash(password)  # Takes as long, so that timing does not tell who has an account.
    except VerificationError:
        pass
    raise SignInError("The email address or the password is wrong.")
