from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from marutsuke.db import FRESH_IDS, Base, Document, now
from marutsuke.engine.snapshot import ByHand, Policy, Workload
from marutsuke.questions.models import Question


@dataclass(frozen=True)
class Outlook:
    """What the planner last concluded, for pages to show. No result depends on it."""

    taus: dict[str, float | None] = field(default_factory=dict)
    queued: int = 0
    workload: Workload | None = None
    by_hand: ByHand | Literal["no-model"] | None = None


@dataclass(frozen=True)
class Stamp:
    """Changes whenever any of a batch's results could have."""

    revised_at: datetime
    generation: int
    last_grade_id: int


@dataclass(frozen=True)
class Checked:
    """What is known about the frozen scores, all parts taken together."""

    rmse_bound: float
    confidence_level: float
    estimated_rmse: float
    draws: int
    unchecked: int


@dataclass(frozen=True)
class Tally:
    """A batch's ledger in a few figures."""

    stamp: Stamp
    rows: int
    """How many answers and grades were read."""
    counts: dict[str, int]
    """Answers by the source of their score."""
    graded_units: int
    max_points: float
    scores_stand: bool
    checked: Checked | None
    behind: bool = False

    @property
    def open(self) -> int:
        return self.counts.get("open", 0)


@dataclass(frozen=True)
class Borderline:
    """The students near a pass mark, and by batch the units to grade for them next."""

    students: int = 0
    units: dict[int, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class PassCheck:
    """Two are equal if they looked at the same cut scores and results."""

    cut_scores: list[float]
    stamps: dict[int, Stamp]
    borderline: Borderline = field(default=Borderline(), compare=False)


class Exam(Base):
    """Batches that are released together. A single upload is an exam of one question."""

    __tablename__ = "exams"
    __table_args__ = FRESH_IDS

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"), index=True)
    title: Mapped[str]
    cut_scores: Mapped[list[float]] = mapped_column(JSON, default=list, server_default="[]")
    """Its pass marks, lowest first. A total that equals one has reached it."""
    pass_check: Mapped[PassCheck | None] = mapped_column(Document(PassCheck))
    created_at: Mapped[datetime] = mapped_column(default=now)

    def reached(self, total: float | None) -> float | None:
        """The highest pass mark that this total reaches."""
        return max((c for c in self.cut_scores if total is not None and total >= c), default=None)


class Batch(Base):
    __tablename__ = "batches"
    __table_args__ = FRESH_IDS

    exam_id: Mapped[int] = mapped_column(ForeignKey("exams.id"), index=True)
    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), index=True)
    policy: Mapped[Policy] = mapped_column(Document(Policy))
    seed: Mapped[int]
    """Orders the first sample. The audit's draws do not come from it."""
    era: Mapped[int]
    blindness: Mapped[Literal["hidden", "shown", "audited-later"]] = mapped_column(default="hidden")
    """Whether teachers could see the model's scores, and whether an audit went on after that."""
    released_at: Mapped[datetime | None]
    released_rubric: Mapped[int | None]
    """A released batch keeps this rubric version."""
    released_through: Mapped[int | None]
    """A released batch takes no grade after this id from another batch."""
    outlook: Mapped[Outlook] = mapped_column(Document(Outlook), default=Outlook())
    tally: Mapped[Tally | None] = mapped_column(Document(Tally))
    """Read it through `tallies.latest`, which knows whether it still holds."""
    revised_at: Mapped[datetime] = mapped_column(default=now)
    """When something other than a grade last changed its results."""

    exam: Mapped[Exam] = relationship()
    question: Mapped[Question] = relationship()

    @property
    def released(self) -> bool:
        return self.released_rubric is not None

    @property
    def rubric_version(self) -> int:
        return self.released_rubric or self.question.rubric_version


class Unit(Base):
    """A question's answers that are equal after trimming. People grade it once."""

    __tablename__ = "units"
    __table_args__ = (UniqueConstraint("question_id", "digest"), FRESH_IDS)

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"))
    digest: Mapped[str]
    text: Mapped[str]


class Answer(Base):
    __tablename__ = "answers"
    __table_args__ = (UniqueConstraint("batch_id", "external_id"), FRESH_IDS)

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"))
    external_id: Mapped[str]
    name: Mapped[str | None]
    text: Mapped[str | None]
    """As given. None if the student was absent."""
    unit_id: Mapped[int | None] = mapped_column(ForeignKey("units.id"), index=True)
    """None if blank or absent."""
    outside: Mapped[dict[str, float] | None] = mapped_column(JSON(none_as_null=True))
    """Other graders' scores, by name."""
    withdrawn: Mapped[bool] = mapped_column(default=False)
    resubmissions: Mapped[int] = mapped_column(server_default="0")
    """How often its text has been replaced by another."""
