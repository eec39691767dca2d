"""Issuing a batch's certificate. It is derived afresh, so it always fits the present grades."""

from collections.abc import Callable

import numpy as np
from sqlalchemy import case, func, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.calibration.freezes import Accepted
from marutsuke.calibration.models import ModelVersion
from marutsuke.db import find, now
from marutsuke.engine.arrays import Ints
from marutsuke.errors import ConflictError
from marutsuke.exams.ledger import Ledger, size_of
from marutsuke.exams.models import Batch
from marutsuke.exams.schemas import BatchOut
from marutsuke.quality.certificate import (
    AuditRecord,
    Certificate,
    GraderRecord,
    ItemRecord,
    ModelRecord,
    Step,
    UnitRecord,
    one_point_errors,
    rounded_up,
)
from marutsuke.questions.models import rubric_of
from marutsuke.review.gradebook import counts_for
from marutsuke.review.models import Grade
from marutsuke.web.language import Translate


def issue_certificate(
    session: Session, ledger: Ledger, status: BatchOut, _: Translate
) -> Certificate:
    return _certificate(session, ledger.batch, status, ledger.size, ledger.accepted, _every_unit, _)


def abridged_certificate(
    session: Session, batch: Batch, status: BatchOut, accepted: list[Accepted], _: Translate
) -> Certificate:
    """To be read, and quick at any size. It lacks the undrawn units, so it cannot be verified."""
    size = accepted[0].frozen.audit.answers if accepted else size_of(session, batch)
    return _certificate(session, batch, status, size, accepted, _taken_units, _)


def _every_unit(accepted: Accepted) -> Ints:
    return np.arange(len(accepted.rows.units))


def _taken_units(accepted: Accepted) -> Ints:
    return np.sort(accepted.frozen.audit.taken)


def _certificate(
    session: Session,
    batch: Batch,
    status: BatchOut,
    size: int,
    accepted: list[Accepted],
    listed: Callable[[Accepted], Ints],
    _: Translate,
) -> Certificate:
    if status.certificate is None:
        raise ConflictError("This batch has no certificate until its audit has proven the target.")
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    audited = accepted if status.counts.model else []
    points = status.certificate.rmse_bound * status.max_points
    errors = one_point_errors(points, size)
    figures = {
        "level": f"{status.certificate.confidence_level * 100:g}",
        "points": rounded_up(points),
        "errors": f"{errors:,}",
        "answers": f"{size:,}",
    }
    promise = _(
        "With {level}% confidence, the totals of these {answers} answers differ from what this "
        "course's graders would have given by at most {points} points (root mean square). "
        "That is as much as {errors} errors of one point; an error of two points counts as four."
    )
    agreement = _(
        "It measures agreement with this course's graders. It cannot tell if they are right."
    )
    limits = [
        _(
            "{level}% does not mean that {level}% of the marks are correct. It is how sure the "
            "spot check is of the limit on the whole batch."
        ),
        _(
            "It promises nothing to one student. Any errors lie among the answers that the model "
            "scored, and one can be larger than a point. Check students near a pass mark by hand."
        ),
        agreement,
    ]
    if batch.blindness == "audited-later":
        limits.append(
            _(
                "Teachers could see the model's scores before the last draws were marked. "
                "The bound holds only if that did not sway whoever marked them."
            )
        )
    if not audited:
        promise, limits = _("The model scored none of these {answers} answers."), [agreement]
    newest = select(Grade.id).where(counts_for(batch)).order_by(Grade.id.desc()).limit(1)
    return Certificate(
        format=1 if rubric.engine.is_sum else 2,
        question=batch.question.title,
        batch=status.title,
        batch_id=batch.id,
        issued_at=now(),
        rubric_version=batch.rubric_version,
        last_grade_id=session.scalar(newest) or 0,
        model=_model(session, audited[0]) if audited else None,
        answers=size,
        scored_by_model=status.counts.model,
        graders=_graders(session, batch),
        max_points=status.max_points,
        **vars(status.certificate),
        bound_points=points,
        one_point_errors=errors,
        promises=promise.format(**figures),
        does_not_promise=[limit.format(**figures) for limit in limits],
        text_rules=list(rubric.rules),
        audits=[_audit(each, batch, listed(each)) for each in audited],
    )


def _model(session: Session, accepted: Accepted) -> ModelRecord:
    model = find(session, ModelVersion, accepted.freeze.model_id)
    return ModelRecord(id=model.id, scorer=model.scorer, grades=model.grades)


def _graders(session: Session, batch: Batch) -> list[GraderRecord]:
    """Each grader's answers in this batch. One that they graded twice counts once."""
    answer = func.coalesce(Grade.answer_id, 0)
    grades = func.count(answer.distinct())
    in_audit = func.count(case((Grade.selection == "audit", answer)).distinct())
    query = select(Grade.grader_id, grades, in_audit).where(counts_for(batch))
    query = query.filter_by(batch_id=batch.id).group_by(Grade.grader_id)
    return [
        GraderRecord(name=find(session, User, who).label, grades=count, audit_grades=audited)
        for who, count, audited in session.execute(query.order_by(grades.desc(), Grade.grader_id))
    ]


def _audit(accepted: Accepted, batch: Batch, positions: Ints) -> AuditRecord:
    """With the units at these positions, which are sorted and take in every draw."""
    part, frozen, audit = accepted.part, accepted.frozen, accepted.frozen.audit
    graded = accepted.graded[positions]
    units = zip(
        frozen.sizes[positions].tolist(),
        audit.weight[positions].tolist(),
        frozen.levels[positions][:, part.columns].tolist(),
        graded[:, part.columns].tolist(),
        part.judged(graded),
        strict=True,
    )
    draws = zip(np.searchsorted(positions, audit.taken).tolist(), audit.drawn.tolist(), strict=True)
    return AuditRecord(
        items=[ItemRecord(**vars(item)) for item in part.items],
        floor=part.floor,
        cap=part.cap,
        delta=audit.delta,
        target_rmse=batch.policy.target_of(part),
        rmse_bound=accepted.rmse_bound,
        tau=frozen.tau,
        units=[
            UnitRecord(size=size, weight=weight, predicted=model, graded=human if judged else None)
            for size, weight, model, human, judged in units
        ],
        draws=[Step(unit=unit, drawn=drawn) for unit, drawn in draws],
    )
