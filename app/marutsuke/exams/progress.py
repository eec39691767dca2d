"""Where a batch stands. Only the release is stored: the rest follows from tasks and audits."""

from collections import Counter

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from marutsuke.calibration.freezes import confidence_level
from marutsuke.calibration.versions import newest_model, training_job
from marutsuke.engine.totals import bound_on_total
from marutsuke.exams.batches import unreleased_batches
from marutsuke.exams.ledger import Ledger, load_ledger
from marutsuke.exams.results import Scoresheet
from marutsuke.exams.schemas import Assurance, BatchOut, Bound, Counts, Proof, State
from marutsuke.jobs.models import ACTIVE, Job
from marutsuke.jobs.schemas import JobOut
from marutsuke.questions.models import Question
from marutsuke.questions.schemas import policy_fields
from marutsuke.review.models import Task
from marutsuke.web.language import Translate


def describe(session: Session, ledger: Ledger, gettext: Translate = str) -> BatchOut:
    batch, accepted = ledger.batch, ledger.accepted
    sheet = Scoresheet(ledger)
    sources = Counter(sheet.score(answer).source or "open" for answer in ledger.answers)
    counts = Counts.model_validate({"total": len(ledger.answers), **sources})
    job = training_job(session, batch)
    state = _state(session, ledger, counts, job)
    assurance: Assurance | None = None
    if state in ("done", "released"):
        assurance = "certified" if batch.policy.audit or not counts.model else "estimated"
    if assurance and not counts.model:
        accepted = []  # People graded everything in the end, so there is no error to bound.
    bound = Bound(
        rmse_bound=bound_on_total((each.part, each.rmse_bound) for each in accepted),
        confidence_level=confidence_level(accepted, batch.policy),
    )
    estimate = bound_on_total((each.part, each.freeze.estimated_rmse) for each in accepted)
    return BatchOut(
        **policy_fields(batch.policy),
        id=batch.id,
        question_id=batch.question_id,
        title=batch.exam.title,
        state=state,
        counts=counts,
        max_points=ledger.rubric.max_points,
        assurance=assurance,
        certificate=bound if assurance == "certified" else None,
        estimated_rmse=estimate if accepted else None,
        proof=_proof(ledger, bound) if accepted and batch.policy.audit else None,
        queued=batch.outlook.queued,
        workload=batch.outlook.workload,
        to_go=_to_go(ledger, counts),
        by_hand=batch.outlook.by_hand,
        taus=batch.outlook.taus,
        job=job and JobOut.of(job, gettext),
        created_at=batch.exam.created_at,
        released_at=batch.released_at,
    )


def of_unreleased(session: Session, question: Question) -> list[BatchOut]:
    batches = unreleased_batches(session, question.id)
    return [describe(session, load_ledger(session, batch)) for batch in batches]


def _state(session: Session, ledger: Ledger, counts: Counts, job: Job | None) -> State:
    batch = ledger.batch
    if batch.released:
        return "released"
    has_tasks = exists().where(Task.batch_id == batch.id, Task.state == "open")
    if not counts.open and not session.scalar(select(has_tasks)):
        return "done"
    if ledger.accepted and batch.policy.audit and not batch.outlook.by_hand:
        return "auditing"
    if ledger.accepted or batch.outlook.by_hand or batch.outlook.taus:
        return "reviewing"
    if job and job.state in ACTIVE and not newest_model(session, batch):
        return "preparing"
    return "teaching"


def _to_go(ledger: Ledger, counts: Counts) -> int | None:
    workload, units = ledger.batch.outlook.workload, ledger.gradebook.units
    if workload is None:
        return None
    given = sum(unit_id in units for unit_id in ledger.unit_sizes)
    return min(max(workload.likely - given, 1), counts.open)


def _proof(ledger: Ledger, bound: Bound) -> Proof:
    audits = [each.frozen.audit for each in ledger.accepted]
    return Proof(
        **vars(bound),
        draws=sum(len(audit.draws) - len(audit.waiting) for audit in audits),
        unchecked=max(each.unchecked for each in ledger.accepted),
    )
