"""A batch's model against people, beside people against each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from pydantic import Field
from sqlalchemy.orm import Session

from marutsuke.calibration.freezes import Accepted
from marutsuke.engine.agreement import Estimate, exact_share, inclusion_chances, spread
from marutsuke.engine.arrays import Floats
from marutsuke.engine.rubric import Part
from marutsuke.exams.models import Batch
from marutsuke.fields import Reply
from marutsuke.quality.pairs import First, double_marked, step_of
from marutsuke.questions.models import rubric_of
from marutsuke.review.comparing import levels_of
from marutsuke.review.models import Task

LEAST_PAIRS = 10
"""Fewer say too little about the graders to hold a target against."""


class Agreement(Reply):
    answers: int
    exact: Estimate = Field(description="The share that got the same points, with a 95% interval.")
    rmse_points: Estimate


class PartAgreement(Reply):
    item: str | None = Field(description="Null for the total.")
    target_points: float | None
    model: Agreement | None = Field(description="With people, on the answers that it scored.")
    people: Agreement | None = Field(description="With each other, from double marking.")
    target_is_tighter: bool = Field(description="Than people's agreement with each other.")


class AgreementReport(Reply):
    parts: list[PartAgreement]


def report(session: Session, batch: Batch, frozen: Sequence[Accepted]) -> AgreementReport:
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    both = double_marked(session, Task.batch_id == batch.id, First.era == batch.era)
    pairs = [first for first, _ in both]
    first = levels_of(rubric, [pair.given for pair in pairs])
    second = levels_of(rubric, [pair.other for pair in pairs])
    audits = {each.part.key: each for each in frozen}
    parts = []
    for part in rubric.engine.parts(batch.policy.scope):
        accepted = audits.get(part.key)
        stands_for = _draw_weights(accepted) if accepted else {}
        weights = np.array([stands_for.get(pair.unit_id, 1.0) for pair in pairs])
        people = _agreement(part, part.points(first) - part.points(second), weights)
        target = batch.policy.target and batch.policy.target_of(part) * part.maximum
        parts.append(
            PartAgreement(
                item=part.key or None,
                target_points=target,
                model=accepted and _of_model(accepted, stands_for),
                people=people,
                target_is_tighter=_is_tighter(target, people),
            )
        )
    return AgreementReport(parts=parts)


def _is_tighter(target: float | None, people: Agreement | None) -> bool:
    if not target or people is None:
        return False
    return people.answers >= LEAST_PAIRS and target < people.rmse_points.value


def _draw_weights(accepted: Accepted) -> dict[int, float]:
    """By unit id: how many of the model's units each of the audit's draws stands for."""
    audit = accepted.frozen.audit
    if not len(audit.draws):
        return {}
    chances = inclusion_chances(audit.weight, len(audit.draws))[audit.draws]
    units = accepted.frozen.units[audit.draws]
    return dict(zip(units.tolist(), (1 / chances).tolist(), strict=True))


def _of_model(accepted: Accepted, stands_for: dict[int, float]) -> Agreement | None:
    part, draws = accepted.part, accepted.frozen.audit.draws
    differences = part.points(accepted.frozen.levels[draws]) - part.points(accepted.graded[draws])
    return _agreement(part, differences, np.array(list(stands_for.values())))


def _agreement(part: Part, differences: Floats, weights: Floats) -> Agreement | None:
    known = ~np.isnan(differences)
    if not known.any():
        return None
    differences, weights = differences[known], weights[known]
    rmse = spread(differences, step_of(part), weights)
    return Agreement(
        answers=len(differences),
        exact=exact_share(differences, weights),
        rmse_points=replace(rmse, high=min(rmse.high, part.maximum)),
    )
