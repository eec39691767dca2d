"""Sessions, API tokens and one-time links: random secrets, stored hashed."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, delete, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import Access, Credential, CredentialKind, User
from marutsuke.db import now
from marutsuke.errors import InputError, SignInError

LIFETIMES: dict[CredentialKind, timedelta] = {
    "session": timedelta(days=14),
    "setup-link": timedelta(days=1),
    "password-link": timedelta(days=7),
    "sign-in-link": timedelta(days=1),
}

# Built once, since every request runs it.
_NAMED = (
    (Credential.kind == bindparam("of_kind"))
    & (Credential.digest == bindparam("with_digest"))
    & (Credential.expires_at.is_(None) | (Credential.expires_at > bindparam("now")))
)
_HOLDER = (
    select(User, Credential.course_id, Credential.access)
    .join(Credential)
    .where(_NAMED, User.active)
)


def new_secret() -> str:
    return f"mt_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(session: Session, kind: CredentialKind, user: User | None, **fields: object) -> str:
    session.execute(delete(Credential).where(Credential.expires_at < now()))
    secret = new_secret()
    session.add(
        Credential(
            kind=kind,
            digest=digest(secret),
            user_id=user.id if user else None,
            expires_at=now() + LIFETIMES[kind] if kind in LIFETIMES else None,
            **fields,
        )
    )
    return secret


def issue_link(session: Session, kind: CredentialKind, user: User | None, site: str) -> str:
    """A link that works once. Its secret is in the fragment, which reaches no log."""
    return f"{site.rstrip('/')}/welcome/{kind}#{issue(session, kind, user)}"


def redeem(session: Session, kind: CredentialKind, secret: str) -> int | None:
    """Use up a link, and return the id of the user that it was made for."""
    spend = delete(Credential).where(_NAMED).returning(Credential.user_id)
    spent = session.execute(spend, _naming(kind, secret)).first()
    if spent is None:
        raise InputError("This link has expired or was already used. Ask for a new one.")
    return spent[0]


def holder(session: Session, kind: CredentialKind, secret: str) -> tuple[User, Access] | None:
    found = session.execute(_HOLDER, _naming(kind, secret)).first()
    if found is None:
        return None
    user, course_id, access = found
    user.confined_to = course_id
    return user, access


def not_signed_in() -> SignInError:
    return SignInError("Sign in, or send a valid API token as “Authorization: Bearer TOKEN”.")


def tokens_of(session: Session, user: User) -> Sequence[Credential]:
    return session.scalars(
        select(Credential).filter_by(kind="token", user_id=user.id).order_by(Credential.id)
    ).all()


def revoke(session: Session, *which: ColumnElement[bool]) -> None:
    session.execute(delete(Credential).where(*which))


def _naming(kind: CredentialKind, secret: str) -> dict[str, object]:
    return {"of_kind": kind, "with_digest": digest(secret), "now": now()}
