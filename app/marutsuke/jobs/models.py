from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import FRESH_IDS, Base, Document, now
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.errors import UserError

JobKind = Literal["plan", "announce", "rank", "encode", "fit", "calibrate", "compare"]
JobState = Literal["queued", "running", "done", "failed", "cancelled"]
Queue = Literal["light", "model", "encoding", "tuning"]
"""Encoding takes minutes and fine-tuning hours. The refits that graders wait for have `model`."""

QUEUES: tuple[Queue, ...] = get_args(Queue)
ACTIVE: tuple[JobState, ...] = ("queued", "running")


@dataclass(frozen=True)
class Failure:
    """An error as stored, so that each reader gets it in their own language."""

    template: str
    values: dict[str, str]

    @classmethod
    def of(cls, error: UserError) -> "Failure":
        return cls(error.template, {name: str(value) for name, value in error.values.items()})

    @property
    def error(self) -> UserError:
        return UserError(self.template, **self.values)


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "queue"), FRESH_IDS)

    kind: Mapped[JobKind]
    queue: Mapped[Queue]
    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), index=True)
    batch_id: Mapped[int | None] = mapped_column(
        ForeignKey("batches.id", ondelete="CASCADE"), index=True
    )
    generation: Mapped[int]
    scorer: Mapped[ScorerChoice | None] = mapped_column(Document(ScorerChoice))
    first_unit_id: Mapped[int | None]
    last_unit_id: Mapped[int | None]
    """The units that an `encode` job covers."""
    state: Mapped[JobState] = mapped_column(default="queued")
    attempts: Mapped[int] = mapped_column(default=0)
    progress: Mapped[float] = mapped_column(default=0.0)
    not_before: Mapped[datetime | None]
    lease_until: Mapped[datetime | None]
    sent_at: Mapped[datetime | None]
    failure: Mapped[Failure | None] = mapped_column(Document(Failure))
    created_at: Mapped[datetime] = mapped_column(default=now)
