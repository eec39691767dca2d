from datetime import datetime

from sqlalchemy import ForeignKey, LargeBinary
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import Base, now


class KeptReply(Base):
    """The reply to a call with an Idempotency-Key, which only the caller's token can decrypt."""

    __tablename__ = "kept_replies"

    key: Mapped[str] = mapped_column(unique=True)
    """A hash of the token and the caller's key."""
    sealed: Mapped[bytes] = mapped_column(LargeBinary)
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)


class Closing(Base):
    """When a question's open batch closes by itself."""

    __tablename__ = "closings"

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), unique=True)
    closes_at: Mapped[datetime] = mapped_column(index=True)
    every_hours: Mapped[int | None]
