from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from marutsuke.db import FRESH_IDS, Base, Document, now
from marutsuke.engine.scoring import ScorerChoice
from marutsuke.engine.snapshot import Method
from marutsuke.jobs.models import Job
from marutsuke.questions.rubrics import Decisions


class ModelVersion(Base):
    """One run of a scorer. Its predictions are a file, which goes once it is out of date."""

    __tablename__ = "model_versions"
    __table_args__ = FRESH_IDS

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), index=True)
    batch_id: Mapped[int | None] = mapped_column(
        ForeignKey("batches.id", ondelete="CASCADE"), index=True
    )
    generation: Mapped[int]
    rubric_version: Mapped[int]
    scorer: Mapped[ScorerChoice] = mapped_column(Document(ScorerChoice))
    grades: Mapped[int]
    last_grade_id: Mapped[int]
    dev_answers: Mapped[int]
    dev_qwk: Mapped[float | None]
    dev_rmse: Mapped[float | None]
    predictions_file: Mapped[str]
    weights_folder: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Freeze(Base):
    """The predictions accepted for one part of a batch, and the draws of their audit."""

    __tablename__ = "freezes"
    __table_args__ = (UniqueConstraint("batch_id", "basis", "part"), FRESH_IDS)

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"))
    basis: Mapped[str]
    """The rubric and grades that it holds for. Under any other it is void."""
    part: Mapped[str]
    model_id: Mapped[int] = mapped_column(ForeignKey("model_versions.id", ondelete="CASCADE"))
    last_grade_id: Mapped[int]
    target: Mapped[float]
    tau: Mapped[float | None]
    estimated_rmse: Mapped[float]
    delta: Mapped[float]
    taken: Mapped[list[int]] = mapped_column(JSON)
    drawn: Mapped[list[bool]] = mapped_column(JSON)
    created_at: Mapped[datetime] = mapped_column(default=now)


class Prediction(Base):
    """A model's accepted decisions on a unit. Never changed."""

    __tablename__ = "predictions"
    __table_args__ = (UniqueConstraint("freeze_id", "position"),)

    freeze_id: Mapped[int] = mapped_column(ForeignKey("freezes.id", ondelete="CASCADE"))
    position: Mapped[int]
    unit_id: Mapped[int] = mapped_column(ForeignKey("units.id"), index=True)
    size: Mapped[int]
    decisions: Mapped[Decisions] = mapped_column(JSON)
    confidence: Mapped[float]
    weight: Mapped[float]


class KeptForecast(Base):
    __tablename__ = "kept_forecasts"

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"), unique=True)
    basis: Mapped[datetime]
    """The batch's `revised_at` when it was made."""
    model_id: Mapped[int]
    forecast: Mapped[dict[str, Any]] = mapped_column(JSON)


@dataclass(frozen=True)
class CurvePoint:
    target_rmse: float
    tau: float | None
    coverage: float
    rmse: float


@dataclass(frozen=True)
class Calibrated:
    """The τ of one part at the target that was asked for, and at others."""

    at_target: CurvePoint
    curve: list[CurvePoint]


class Calibration(Base):
    __tablename__ = "calibrations"
    __table_args__ = FRESH_IDS

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), unique=True)
    target: Mapped[float]
    method: Mapped[Method]
    model_id: Mapped[int | None] = mapped_column(
        ForeignKey("model_versions.id", ondelete="CASCADE")
    )
    parts: Mapped[dict[str, Calibrated] | None] = mapped_column(Document(dict[str, Calibrated]))

    job: Mapped[Job] = relationship()


@dataclass(frozen=True)
class Candidate:
    """How one scorer did on graded answers that it had not seen."""

    scorer: ScorerChoice
    qwk: float
    rmse: float
    coverage: float
    answers: int
    recommended: bool


class Comparison(Base):
    __tablename__ = "comparisons"
    __table_args__ = FRESH_IDS

    job_id: Mapped[int] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), unique=True)
    target: Mapped[float]
    candidates: Mapped[list[Candidate] | None] = mapped_column(Document(list[Candidate]))

    job: Mapped[Job] = relationship()
