"""Issuing a batch's certificate. It is derived afresh, so it always fits the present grades."""

from collections import Counter

from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.calibration.freezes import Accepted
from marutsuke.calibration.models import ModelVersion
from marutsuke.db import find, now
from marutsuke.errors import ConflictError
from marutsuke.exams.ledger import Ledger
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
from marutsuke.web.language import Translate


def issue_certificate(
    session: Session, ledger: Ledger, status: BatchOut, _: Translate
) -> Certificate:
    batch = ledger.batch
    if status.certificate is None:
        raise ConflictError("This batch has no certificate until its audit has proven the target.")
    audited = ledger.accepted if status.counts.model else []
    points = status.certificate.rmse_bound * status.max_points
    errors = one_point_errors(points, ledger.size)
    figures = {
        "level": f"{status.certificate.confidence_level * 100:g}",
        "points": rounded_up(points),
        "errors": f"{errors:,}",
        "answers": f"{ledger.size:,}",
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
    return Certificate(
        format=1 if ledger.rubric.engine.is_sum else 2,
        question=batch.question.title,
        batch=status.title,
        batch_id=batch.id,
        issued_at=now(),
        rubric_version=batch.rubric_version,
        last_grade_id=ledger.gradebook.last_id,
        model=_model(session, audited[0]) if audited else None,
        answers=ledger.size,
        scored_by_model=status.counts.model,
        graders=_graders(session, ledger),
        max_points=status.max_points,
        **vars(status.certificate),
        bound_points=points,
        one_point_errors=errors,
        promises=promise.format(**figures),
        does_not_promise=[limit.format(**figures) for limit in limits],
        text_rules=list(ledger.rubric.rules),
        audits=[_audit(each, batch.policy.target_of(each.part)) for each in audited],
    )


def _model(session: Session, accepted: Accepted) -> ModelRecord:
    model = find(session, ModelVersion, accepted.freeze.model_id)
    return ModelRecord(id=model.id, scorer=model.scorer, grades=model.grades)


def _graders(session: Session, ledger: Ledger) -> list[GraderRecord]:
    """Each grader's answers in this batch. One that they graded twice counts once."""
    ours = [grade for grade in ledger.gradebook.grades if grade.batch_id == ledger.batch.id]
    graded = {(grade.grader_id, grade.answer_id) for grade in ours}
    audited = {(grade.grader_id, grade.answer_id) for grade in ours if grade.selection == "audit"}
    in_audit = Counter(grader for grader, _ in audited)
    return [
        GraderRecord(name=find(session, User, who).label, grades=count, audit_grades=in_audit[who])
        for who, count in Counter(grader for grader, _ in graded).most_common()
    ]


def _audit(accepted: Accepted, target: float) -> AuditRecord:
    part, frozen, audit = accepted.part, accepted.frozen, accepted.frozen.audit
    units = zip(
        frozen.sizes.tolist(),
        audit.weight.tolist(),
        frozen.levels[:, part.columns].tolist(),
        accepted.graded[:, part.columns].tolist(),
        part.judged(accepted.graded),
        strict=True,
    )
    return AuditRecord(
        items=[ItemRecord(**vars(item)) for item in part.items],
        floor=part.floor,
        cap=part.cap,
        delta=audit.delta,
        target_rmse=target,
        rmse_bound=accepted.rmse_bound,
        tau=frozen.tau,
        units=[
            UnitRecord(size=size, weight=weight, predicted=model, graded=human if judged else None)
            for size, weight, model, human, judged in units
        ],
        draws=[
            Step(unit=unit, drawn=drawn)
            for unit, drawn in zip(audit.taken.tolist(), audit.drawn.tolist(), strict=True)
        ],
    )
