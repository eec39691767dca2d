from datetime import datetime
from typing import Literal, cast

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import FRESH_IDS, Base, now

Role = Literal["admin", "teacher", "reviewer"]
CourseRole = Literal["teacher", "reviewer"]
Access = Literal["read", "write"]
CredentialKind = Literal["session", "token", "setup-link", "password-link", "sign-in-link"]


class User(Base):
    __tablename__ = "users"

    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str] = mapped_column(default="")
    role: Mapped[Role]
    password_hash: Mapped[str | None]
    active: Mapped[bool] = mapped_column(default=True)

    confined_to = cast(int | None, None)
    """Not stored: the one course that the caller's token opens, for the length of a request."""

    @property
    def label(self) -> str:
        return self.name or self.email


class Credential(Base):
    """A secret that stands for a user. Only its hash is kept."""

    __tablename__ = "credentials"
    __table_args__ = FRESH_IDS

    kind: Mapped[CredentialKind]
    digest: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"), index=True)
    label: Mapped[str] = mapped_column(default="")
    course_id: Mapped[int | None] = mapped_column(ForeignKey("courses.id"))
    """The only course that a token opens, if it is confined to one."""
    access: Mapped[Access] = mapped_column(default="write", server_default="write")
    created_at: Mapped[datetime] = mapped_column(default=now)
    expires_at: Mapped[datetime | None]


class Course(Base):
    __tablename__ = "courses"
    __table_args__ = FRESH_IDS

    name: Mapped[str]


class Membership(Base):
    __tablename__ = "memberships"
    __table_args__ = (UniqueConstraint("course_id", "user_id"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    role: Mapped[CourseRole]
