from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, ForeignKey, LargeBinary
from sqlalchemy.orm import Mapped, mapped_column, relationship

from marutsuke.db import FRESH_IDS, Base, now
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.schemas import Source

Outcome = Literal["upheld", "rejected", "withdrawn"]
AppealStatus = Literal["open", Outcome]


class Reason(Base):
    """Why a teacher changed a result. Unlike a grade's comment, it never reaches the student."""

    __tablename__ = "reasons"

    grade_id: Mapped[int] = mapped_column(ForeignKey("grades.id", ondelete="CASCADE"), unique=True)
    answer_id: Mapped[int] = mapped_column(ForeignKey("answers.id", ondelete="CASCADE"), index=True)
    """It may name the student, so it goes with their answer even if the grade stays."""
    text: Mapped[str]


class Appeal(Base):
    __tablename__ = "appeals"
    __table_args__ = FRESH_IDS

    answer_id: Mapped[int] = mapped_column(ForeignKey("answers.id", ondelete="CASCADE"), index=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"), index=True)
    status: Mapped[AppealStatus] = mapped_column(default="open")
    grounds: Mapped[str]
    opened_by: Mapped[int] = mapped_column(ForeignKey("users.id"))
    opened_at: Mapped[datetime] = mapped_column(default=now)

    # The released mark that it is against.
    total: Mapped[float | None]
    scores: Mapped[dict[str, float] | None] = mapped_column(JSON(none_as_null=True))
    source: Mapped[Source | None]
    grader_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))

    referred_to: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    note: Mapped[str] = mapped_column(default="")
    """What a reviewer reads in place of the grounds, which may give the student away."""

    reply: Mapped[str] = mapped_column(default="")
    decided_by: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    decided_at: Mapped[datetime | None]
    new_total: Mapped[float | None]
    similar_units: Mapped[list[int]] = mapped_column(JSON, default=list)
    """Found once, when it is upheld: that reads every text in the batch."""

    answer: Mapped[Answer] = relationship()
    batch: Mapped[Batch] = relationship()


class StoredColumns(Base):
    """A large batch's results as one array. It is derived, and can be deleted at any time."""

    __tablename__ = "stored_columns"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"), unique=True)
    basis: Mapped[str]
    last_grade_id: Mapped[int]
    rows: Mapped[bytes] = mapped_column(LargeBinary)
