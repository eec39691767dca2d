from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, get_args

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from marutsuke.db import FRESH_IDS, Base, Document, now
from marutsuke.engine.snapshot import Selection
from marutsuke.questions.rubrics import Decisions, RubricItem, StoredRubric

Planned = Literal[Selection, "borderline"]
Opinion = Literal["double", "second_look", "check"]
TaskSelection = Literal[Planned, Opinion, "settled"]
GradeSelection = Literal[TaskSelection, "group", "imported", "dev", "correction", "appeal"]
TaskState = Literal["open", "done", "withdrawn", "superseded"]

PLANNED: tuple[Planned, ...] = get_args(Planned)
"""The tasks that the planner asks for: first marks, given to one answer at a time."""
OPINIONS: tuple[Opinion, ...] = get_args(Opinion)
"""Grades that are only compared with others. No result, model or audit reads them."""
SECOND_OPINIONS: tuple[Opinion, ...] = ("double", "second_look")
FIRST_MARKS: tuple[GradeSelection, ...] = (*PLANNED, "group", "imported", "dev")
ANONYMOUS = frozenset({*PLANNED, "group", "settled"})
"""Grades given to a text, by someone who was not told whose it is."""

HOLD = timedelta(minutes=10)
AUDIT_HOLD = timedelta(minutes=2)  # An abandoned draw holds up the proof.
OFFLINE_HOLD = timedelta(hours=72)


class Grade(Base):
    """Never changed: a later grade takes its place."""

    __tablename__ = "grades"
    __table_args__ = (Index(None, "question_id", "grader_id"), FRESH_IDS)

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
    aided: Mapped[bool] = mapped_column(server_default=false())
    """Whether its task could show help, such as the model's suggestion."""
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
    __table_args__ = (
        Index(None, "batch_id", "state", "position"),
        Index(None, "claimed_by", "claimed_until"),
        FRESH_IDS,
    )

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"))
    unit_id: Mapped[int] = mapped_column(ForeignKey("units.id"), index=True)
    size: Mapped[int]
    spared: Mapped[list[str]] = mapped_column(JSON)
    """The items that are not asked. Kept this way round, an item added later is asked too."""
    selection: Mapped[TaskSelection]
    blind: Mapped[bool] = mapped_column(server_default=false())
    """It is graded alone and without help. Graders are never told why."""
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
    for_lead: Mapped[bool] = mapped_column(server_default=false())
    """It is out of the queue, and waits for a teacher."""
    passed_by: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    note: Mapped[str] = mapped_column(server_default="")
    first_grade_id: Mapped[int | None] = mapped_column(
        ForeignKey("grades.id", ondelete="CASCADE"), index=True
    )
    """The grade that a second opinion, or a settlement, is about."""
    first_grader_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    asked_at: Mapped[datetime | None]
    check_id: Mapped[int | None] = mapped_column(
        ForeignKey("check_answers.id", ondelete="CASCADE"), index=True
    )

    @property
    def holder(self) -> int | None:
        return self.claimed_by if self.claimed_until and self.claimed_until > now() else None

    def asked(self, rubric: StoredRubric) -> tuple[RubricItem, ...]:
        return tuple(item for item in rubric.items if item.key not in self.spared) or rubric.items


class CheckAnswer(Base):
    """A text whose score the teacher knows. That score is no grade: no student gets it."""

    __tablename__ = "check_answers"
    __table_args__ = (UniqueConstraint("question_id", "unit_id"), FRESH_IDS)

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"))
    unit_id: Mapped[int] = mapped_column(ForeignKey("units.id", ondelete="CASCADE"), index=True)
    answer_id: Mapped[int | None] = mapped_column(
        ForeignKey("answers.id", ondelete="CASCADE"), index=True
    )
    """A student's answer with this text, if there is one. It is deleted with that."""
    decisions: Mapped[Decisions] = mapped_column(JSON)
    era: Mapped[int]


@dataclass(frozen=True)
class Suspect:
    grade_id: int
    chance: float
    reason: str
    item: str | None
    twin_unit_id: int | None


class SlipRanking(Base):
    """A batch's likeliest slips, as the last job found them. No result depends on it."""

    __tablename__ = "slip_rankings"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"), unique=True)
    last_grade_id: Mapped[int]
    suspects: Mapped[list[Suspect]] = mapped_column(Document(list[Suspect]))
    created_at: Mapped[datetime] = mapped_column(default=now)
