"""Accepted predictions and their audits, between rows and the engine's arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from marutsuke.calibration.evidence import evidence
from marutsuke.calibration.models import Freeze, Prediction
from marutsuke.engine.arrays import Ints
from marutsuke.engine.audit import Audit
from marutsuke.engine.rubric import Part
from marutsuke.engine.snapshot import Frozen, Policy
from marutsuke.exams.models import Batch
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.review.gradebook import Gradebook


@dataclass(frozen=True)
class Accepted:
    freeze: Freeze
    part: Part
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

    def predictions(self) -> Iterator[tuple[int, list[int], float]]:
        """Each unit's id, levels and confidence."""
        frozen = self.frozen
        columns = frozen.units.tolist(), frozen.levels.tolist(), frozen.confidence.tolist()
        return zip(*columns, strict=True)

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


def load_accepted(
    session: Session, batch: Batch, rubric: StoredRubric, gradebook: Gradebook, answers: int
) -> list[Accepted]:
    basis = basis_of(batch, rubric)
    valid = {freeze.part: freeze for freeze in freezes_of(session, batch) if freeze.basis == basis}
    return [
        _load(session, valid[part.key], part, rubric, gradebook, answers)
        for part in rubric.engine.parts(batch.policy.scope)
        if part.key in valid
    ]


def add_freeze(
    session: Session, freeze: Freeze, rubric: StoredRubric, frozen: Frozen, unit_ids: Ints
) -> None:
    """Complete a row that names its batch, basis, part and model, and store its predictions."""
    freeze.tau, freeze.estimated_rmse = frozen.tau, frozen.estimated_rmse
    freeze.delta = frozen.audit.delta
    record_draws(freeze, frozen.audit)
    session.add(freeze)
    session.flush()
    rows = [
        {
            "freeze_id": freeze.id,
            "position": position,
            "unit_id": int(unit_ids[row]),
            "size": int(frozen.sizes[position]),
            "decisions": rubric.decisions(frozen.levels[position]),
            "confidence": float(frozen.confidence[position]),
            "weight": float(frozen.audit.weight[position]),
        }
        for position, row in enumerate(frozen.units)
    ]
    if rows:
        session.execute(insert(Prediction), rows)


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
    columns = (Prediction.unit_id, Prediction.size, Prediction.decisions)
    rows = session.execute(
        select(*columns, Prediction.confidence, Prediction.weight)
        .filter_by(freeze_id=freeze.id)
        .order_by(Prediction.position)
    ).all()
    unit_ids, sizes, decisions, confidence, weight = zip(*rows, strict=True) if rows else [()] * 5
    levels = np.array([*map(rubric.indices, decisions)], int).reshape(-1, len(rubric.items))
    taken, drawn = np.array(freeze.taken, int), np.array(freeze.drawn, bool)
    units = list(zip(unit_ids, sizes, strict=True))
    graded = evidence(gradebook, rubric, part, freeze, units, levels)
    size = np.array(sizes, int)
    audit = Audit(
        answers=answers,
        delta=freeze.delta,
        worst=part.worst_loss(levels) * size,
        weight=np.array(weight, float),
        loss=part.loss(levels, graded) * size,
        taken=taken,
        drawn=drawn,
    )
    frozen = Frozen(
        tau=freeze.tau,
        units=np.array(unit_ids, int),
        sizes=size,
        levels=levels,
        confidence=np.array(confidence, float),
        estimated_rmse=freeze.estimated_rmse,
        audit=audit,
    )
    return Accepted(freeze, part, frozen, graded)
