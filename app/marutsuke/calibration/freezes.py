"""Accepted predictions and their audits, between rows and the engine's arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sqlalchemy import exists, insert, select
from sqlalchemy.orm import Session

from marutsuke.calibration.evidence import evidence
from marutsuke.calibration.frozen_rows import FrozenRows, frozen_rows
from marutsuke.calibration.models import Freeze, Prediction
from marutsuke.engine.arrays import Ints
from marutsuke.engine.audit import Audit
from marutsuke.engine.rubric import Part
from marutsuke.engine.snapshot import Frozen, Policy
from marutsuke.exams.models import Batch
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.review.gradebook import Gradebook, load_gradebook
from marutsuke.review.models import Grade


@dataclass(frozen=True)
class Accepted:
    freeze: Freeze
    part: Part
    rows: FrozenRows
    frozen: Frozen
    """Here its `units` are unit ids."""
    graded: Ints
    """The levels that the audit counts for each unit."""

    @cached_property
    def rmse_bound(self) -> float:
        return self.frozen.audit.rmse_bound()

    @property
    def unchecked(self) -> int:
        return int(self.frozen.sizes[~self.part.judged(self.graded)].sum())

    def among(self, unit_ids: Ints) -> Frozen:
        """For a snapshot whose rows are these sorted ids."""
        return replace(self.frozen, units=np.searchsorted(unit_ids, self.frozen.units))


def basis_of(batch: Batch, rubric: StoredRubric) -> str:
    """Undoing a rubric edit brings the old audit back: that must not buy a second chance."""
    return f"{rubric.signature}-{batch.era}"


def freezes_of(session: Session, batch: Batch) -> Sequence[Freeze]:
    """Void ones included."""
    return session.scalars(select(Freeze).filter_by(batch_id=batch.id)).all()


def has_void_audit(session: Session, batch: Batch, rubric: StoredRubric) -> bool:
    return any(freeze.basis != basis_of(batch, rubric) for freeze in freezes_of(session, batch))


def valid_freezes(
    session: Session, batch: Batch, rubric: StoredRubric
) -> list[tuple[Part, Freeze]]:
    basis = basis_of(batch, rubric)
    valid = {freeze.part: freeze for freeze in freezes_of(session, batch) if freeze.basis == basis}
    parts = rubric.engine.parts(batch.policy.scope)
    return [(part, valid[part.key]) for part in parts if part.key in valid]


def load_accepted(
    session: Session, batch: Batch, rubric: StoredRubric, gradebook: Gradebook, answers: int
) -> list[Accepted]:
    return [
        _load(session, freeze, part, rubric, gradebook, answers)
        for part, freeze in valid_freezes(session, batch, rubric)
    ]


def load_audits(
    session: Session, batch: Batch, rubric: StoredRubric, answers: int
) -> list[Accepted]:
    """As `load_accepted`, reading only the frozen units that have been graded since they froze."""
    freezes = [freeze for _, freeze in valid_freezes(session, batch, rubric)]
    if not freezes:
        return []
    # Adding 0 makes the database look each unit up, instead of going through the freeze.
    ours = (Prediction.freeze_id + 0).in_([freeze.id for freeze in freezes])
    since = select(Grade.unit_id).where(
        Grade.question_id == batch.question_id,
        Grade.id > min(freeze.last_grade_id for freeze in freezes),
        exists().where(Prediction.unit_id == Grade.unit_id, ours),
    )
    gradebook = load_gradebook(session, batch, Grade.unit_id.in_(since.correlate(None)))
    return load_accepted(session, batch, rubric, gradebook, answers)


def add_freeze(
    session: Session, freeze: Freeze, rubric: StoredRubric, frozen: Frozen, unit_ids: Ints
) -> None:
    """Complete a row that names its batch, basis, part and model, and store its predictions."""
    freeze.tau, freeze.estimated_rmse = frozen.tau, frozen.estimated_rmse
    freeze.delta = frozen.audit.delta
    record_draws(freeze, frozen.audit)
    session.add(freeze)
    session.flush()
    levels = frozen.levels.tolist()
    rows = [
        {
            "freeze_id": freeze.id,
            "position": position,
            "unit_id": int(unit_ids[row]),
            "size": int(frozen.sizes[position]),
            "decisions": rubric.decisions(levels[position]),
            "confidence": float(frozen.confidence[position]),
            "weight": float(frozen.audit.weight[position]),
        }
        for position, row in enumerate(frozen.units)
    ]
    if rows:
        session.connection().execute(insert(Prediction), rows)


def record_draws(freeze: Freeze, audit: Audit) -> None:
    freeze.taken, freeze.drawn = audit.taken.tolist(), audit.drawn.tolist()


def confidence_level(accepted: Sequence[Accepted], policy: Policy) -> float:
    """From the δ that the audits were given when they began."""
    if not accepted:
        return policy.confidence_level
    return round(1 - sum(each.freeze.delta for each in accepted), 12)


def _load(
    session: Session,
    freeze: Freeze,
    part: Part,
    rubric: StoredRubric,
    gradebook: Gradebook,
    answers: int,
) -> Accepted:
    rows = frozen_rows(session, freeze, rubric)
    graded, audit = evidence(gradebook, rubric, part, freeze, rows, answers)
    frozen = Frozen(
        tau=freeze.tau,
        units=rows.units,
        sizes=rows.sizes,
        levels=rows.levels,
        confidence=rows.confidence,
        estimated_rmse=freeze.estimated_rmse,
        audit=audit,
    )
    return Accepted(freeze, part, rows, frozen, graded)
