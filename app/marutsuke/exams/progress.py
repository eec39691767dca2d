"""Where a batch stands. Only the release is decided: the rest follows from tasks and audits."""

from sqlalchemy.orm import Session

from marutsuke.calibration.versions import newest_model, training_job
from marutsuke.exams import pass_marks, tallies
from marutsuke.exams.ledger import Ledger
from marutsuke.exams.models import Batch, Tally
from marutsuke.exams.schemas import Assurance, BatchOut, Bound, Counts, Proof, State
from marutsuke.jobs.models import ACTIVE, Job
from marutsuke.jobs.schemas import JobOut
from marutsuke.questions.schemas import policy_fields
from marutsuke.review import tasks
from marutsuke.web.language import Translate


def status(session: Session, batch: Batch, gettext: Translate = str) -> BatchOut:
    """Quick at any size. A large batch's figures may lag a little, but then it is never `done`."""
    return _describe(session, batch, tallies.latest(session, batch), gettext)


def describe(session: Session, ledger: Ledger, gettext: Translate = str) -> BatchOut:
    """The status that fits this very ledger."""
    tally = tallies.tally_of(ledger, tallies.stamp_of(session, ledger.batch))
    return _describe(session, ledger.batch, tally, gettext)


def _describe(session: Session, batch: Batch, tally: Tally, gettext: Translate) -> BatchOut:
    counts = Counts.model_validate({"total": sum(tally.counts.values()), **tally.counts})
    job = None if batch.released else training_job(session, batch)
    borderline = pass_marks.waiting_in(session, batch, tally)
    state = _state(session, batch, tally, job) if borderline is None else "reviewing"
    assurance: Assurance | None = None
    if state in ("done", "released"):
        assurance = "certified" if batch.policy.audit or not counts.model else "estimated"
    # If people graded everything in the end, there is no error to bound.
    checked = None if assurance and not counts.model else tally.checked
    exact = Bound(rmse_bound=0.0, confidence_level=batch.policy.confidence_level)
    return BatchOut(
        **policy_fields(batch.policy),
        id=batch.id,
        exam_id=batch.exam_id,
        question_id=batch.question_id,
        question_title=batch.question.title,
        title=batch.exam.title,
        state=state,
        counts=counts,
        behind=tally.behind,
        max_points=tally.max_points,
        assurance=assurance,
        certificate=Bound.model_validate(checked or exact) if assurance == "certified" else None,
        estimated_rmse=checked.estimated_rmse if checked else None,
        proof=Proof.model_validate(checked) if checked and batch.policy.audit else None,
        queued=batch.outlook.queued,
        workload=batch.outlook.workload,
        to_go=borderline or _to_go(batch, tally),
        borderline=borderline,
        by_hand=batch.outlook.by_hand,
        taus=batch.outlook.taus,
        job=job and JobOut.of(job, gettext),
        created_at=batch.exam.created_at,
        released_at=batch.released_at,
    )


def _state(session: Session, batch: Batch, tally: Tally, job: Job | None) -> State:
    if batch.released:
        return "released"
    if not tally.open:  # Second opinions may still be out.
        return "reviewing" if tally.behind or tasks.has_open(session, batch) else "done"
    if tally.checked and batch.policy.audit and not batch.outlook.by_hand:
        return "auditing"
    if tally.checked or batch.outlook.by_hand or batch.outlook.taus:
        return "reviewing"
    unplanned = batch.outlook.workload is None
    if unplanned or (job and job.state in ACTIVE and not newest_model(session, batch)):
        return "preparing"
    return "teaching"


def _to_go(batch: Batch, tally: Tally) -> int | None:
    workload = batch.outlook.workload
    if workload is None:
        return None
    return min(max(workload.likely - tally.graded_units, 1), tally.open)
