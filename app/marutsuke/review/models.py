from datetime import datetime
from typing import Literal, get_args

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import FRESH_IDS, Base, now
from marutsuke.engine.snapshot import Selection
from marutsuke.questions.rubrics import Decisions, RubricItem, StoredRubric

GradeSelection = Literal[Selection, "imported", "dev", "correction", "appeal"]
TaskState = Literal["open", "done", "withdrawn", "superseded"]

BLIND = frozenset(get_args(Selection))
"""Grades given on a task, which shows no prediction."""


class Grade(Base):
    """Never changed: a later grade takes its place."""

    __tablename__ = "grades"
    __table_args__ = FRESH_IDS

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), index=True)
    batch_id: Mapped[int | None] = mapped_column(
        ForeignKey("batches.id", ondelete="CASCADE"), index=True
    )
    unit_id: Mapped[int | None] = mapped_column(ForeignKey("units.id"), index=True)
    answer_id: Mapped[int | None] = mapped_column(
        ForeignKey("answers.id", ondelete="CASCADE"), index=True
    )
    shared: Mapped[bool]
    """Whether it stands for the whole unit, rather than for its answer alone."""
    decisions: Mapped[Decisions] = mapped_column(JSON)
    comment: Mapped[str]
    selection: Mapped[GradeSelection]
    grader_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    rubric_version: Mapped[int]
    era: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Task(Base):
    """A unit that waits for a person.

    One that was withdrawn after its claim ran out can still be graded, so that a slow grader's
    work is not lost. One that was superseded by someone else's grade cannot.
    """

    __tablename__ = "tasks"
    __table_args__ = (Index(None, "batch_id", "state", "position"), FRESH_IDS)

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"))
    unit_id: Mapped[int] = mapped_column(ForeignKey("units.id"), index=True)
    size: Mapped[int]
    spared: Mapped[list[str]] = mapped_column(JSON)
    """The items that are not asked. Kept this way round, an item added later is asked too."""
    selection: Mapped[Selection]
    position: Mapped[int]
    state: Mapped[TaskState] = mapped_column(default="open")
    version: Mapped[int] = mapped_column(default=1)
    claimed_by: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    """Its latest holder, or whoever graded it."""
    claimed_until: Mapped[datetime | None] = mapped_column(index=True)
    skipped_by: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    grade_id: Mapped[int | None] = mapped_column(
        ForeignKey("grades.id", ondelete="CASCADE"), index=True
    )

    @property
    def holder(self) -> int | None:
        return self.claimed_by if self.claimed_until and self.claimed_until > now() else None

    def asked(self, rubric: StoredRubric) -> tuple[RubricItem, ...]:
        return tuple(item for item in rubric.items if item.key not in self.spared) or rubric.items
