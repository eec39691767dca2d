from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from marutsuke.db import FRESH_IDS, Base, now

EventType = Literal["batch.done", "batch.released", "result.changed"]
DeliveryState = Literal["pending", "delivered", "failed"]


class Webhook(Base):
    __tablename__ = "webhooks"
    __table_args__ = FRESH_IDS

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), index=True)
    url: Mapped[str]
    events: Mapped[list[EventType]] = mapped_column(JSON)
    secret: Mapped[str]
    """Kept as it is, since every delivery is signed with it."""
    created_at: Mapped[datetime] = mapped_column(default=now)


class Delivery(Base):
    """One event for one webhook, with the log of its attempts."""

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "state", "due_at"), FRESH_IDS)

    webhook_id: Mapped[int] = mapped_column(
        ForeignKey("webhooks.id", ondelete="CASCADE"), index=True
    )
    answer_id: Mapped[int | None] = mapped_column(
        ForeignKey("answers.id", ondelete="CASCADE"), index=True
    )
    message_id: Mapped[str]
    type: Mapped[EventType]
    data: Mapped[dict[str, Any]] = mapped_column(JSON)
    state: Mapped[DeliveryState] = mapped_column(default="pending")
    attempts: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)
    due_at: Mapped[datetime] = mapped_column(default=now)
    created_at: Mapped[datetime] = mapped_column(default=now)

    webhook: Mapped[Webhook] = relationship()


class KnownBatch(Base):
    """What webhooks were last told about a batch."""

    __tablename__ = "known_batches"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"), unique=True)
    collecting: Mapped[bool]
    done: Mapped[bool] = mapped_column(default=False)
    released_at: Mapped[datetime | None]


class KnownResult(Base):
    """The last final result that an answer was seen with."""

    __tablename__ = "known_results"

    answer_id: Mapped[int] = mapped_column(
        ForeignKey("answers.id", ondelete="CASCADE"), unique=True
    )
    marks: Mapped[str]
