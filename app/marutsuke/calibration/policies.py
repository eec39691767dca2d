"""Changing what a teacher asks of a batch, without ever giving its audit a fresh start."""

from dataclasses import replace

from sqlalchemy.orm import Session

from marutsuke.calibration.freezes import basis_of, freezes_of
from marutsuke.calibration.models import Freeze
from marutsuke.db import now
from marutsuke.engine.rubric import Part
from marutsuke.engine.snapshot import Policy
from marutsuke.errors import ConflictError, InputError
from marutsuke.exams.models import Batch
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.questions.schemas import PolicyIn


def changed(policy: Policy, change: PolicyIn, rubric: StoredRubric) -> Policy:
    keys = {item.key for item in rubric.items}
    if unknown := change.item_targets.keys() - keys:
        raise InputError("item_targets names “{key}”, which is not an item.", key=min(unknown))
    asks_for_items = change.scope == "item" and policy.scope != "item"
    if asks_for_items and not rubric.engine.is_sum:
        raise InputError(
            "A rubric with conditions, deductions, a cap or a floor can have a target only on its "
            "total, not on each item."
        )
    policy = change.applied_to(policy)
    return replace(policy, item_targets={k: v for k, v in policy.item_targets.items() if k in keys})


def change_batch(session: Session, batch: Batch, change: PolicyIn) -> None:
    lock_question(session, batch.question_id)
    if batch.released:
        raise ConflictError("This batch has been released. Reopen it to change its settings.")
    rubric = rubric_of(session, batch.question)
    old, new = batch.policy, changed(batch.policy, change, rubric)
    if new == old:
        return
    freezes = freezes_of(session, batch)
    begun = [freeze for freeze in freezes if any(freeze.drawn)]
    if begun and (new.confidence_level, new.scope) != (old.confidence_level, old.scope):
        raise ConflictError("The confidence level and the scope are fixed once an audit has begun.")
    valid = {freeze.part: freeze for freeze in begun if freeze.basis == basis_of(batch, rubric)}
    parts = [part for part in rubric.engine.parts(new.scope) if part.key in valid]
    if not new.audit and any(_out_of_reach(new, part, valid[part.key]) for part in parts):
        raise ConflictError("The model's scores are frozen. This target needs the spot check.")
    for freeze in freezes:
        if all(freeze.basis != other.basis for other in begun):
            session.delete(freeze)  # Nothing was drawn from it, so starting again risks nothing.
    batch.policy, batch.revised_at = new, now()
    jobs.request_plan(session, batch.question_id, batch.id)


def follow_question(session: Session, batch: Batch, change: PolicyIn) -> None:
    """A question's new settings reach the batches whose scores are not yet frozen."""
    rubric = rubric_of(session, batch.question)
    basis = basis_of(batch, rubric)
    if not any(freeze.basis == basis or any(freeze.drawn) for freeze in freezes_of(session, batch)):
        batch.policy = changed(batch.policy, change, rubric)
    jobs.request_plan(session, batch.question_id, batch.id)


def _out_of_reach(policy: Policy, part: Part, freeze: Freeze) -> bool:
    """Without an audit nothing more is graded, so a lower target has to be met already."""
    target = policy.target_of(part)
    return policy.target is not None and target < min(freeze.target, freeze.estimated_rmse)
