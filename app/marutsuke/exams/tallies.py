"""A batch's figures, kept so that nobody who asks for its status has to read its whole ledger.

The plan job, which reads the ledger anyway, stores them with a stamp of what they were made from.
"""

from collections import Counter
from dataclasses import replace

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from marutsuke.calibration.freezes import confidence_level
from marutsuke.engine.totals import bound_on_total
from marutsuke.exams.ledger import Ledger, load_ledger
from marutsuke.exams.models import Batch, Checked, Stamp, Tally
from marutsuke.exams.results import Scoresheet
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import ACTIVE
from marutsuke.review.models import Grade

QUICK_ROWS = 3_000
"""A ledger of this many answers and grades is read in a few hundredths of a second."""


def stamp_of(session: Session, batch: Batch) -> Stamp:
    """Take it before reading the ledger: it may be older than the figures, but never newer."""
    newest = select(func.max(Grade.id))
    if batch.released:  # Only its own appeals still reach it.
        return Stamp(batch.revised_at, 0, session.scalar(newest.filter_by(batch_id=batch.id)) or 0)
    grade_id = session.scalar(newest.filter_by(question_id=batch.question_id)) or 0
    return Stamp(batch.revised_at, batch.question.generation, grade_id)


def tally_of(ledger: Ledger, stamp: Stamp) -> Tally:
    sheet = Scoresheet(ledger)
    graded = ledger.gradebook.units
    return Tally(
        stamp=stamp,
        rows=len(ledger.answers) + len(ledger.gradebook.grades),
        counts=dict(Counter(sheet.score(answer).source or "open" for answer in ledger.answers)),
        graded_units=sum(unit_id in graded for unit_id in ledger.unit_sizes),
        max_points=ledger.rubric.max_points,
        scores_stand=ledger.scores_stand,
        checked=_checked(ledger) if ledger.accepted else None,
    )


def latest(session: Session, batch: Batch) -> Tally:
    """Exact, unless the batch is large and a plan is on its way. Then it is marked as `behind`."""
    stamp, stored = stamp_of(session, batch), batch.tally
    if stored and stored.stamp == stamp:
        return stored
    if stored and stored.rows > QUICK_ROWS and jobs.jobs_of(session, batch.id, "plan", ACTIVE):
        return replace(stored, behind=True)
    return recount(session, batch)


def scores_stand(session: Session, batch: Batch) -> bool:
    """As `Ledger.scores_stand`, except that the very newest grades may not count yet."""
    tally, stamp = latest(session, batch), stamp_of(session, batch)
    if tally.stamp.revised_at != stamp.revised_at:
        tally = recount(session, batch)  # A new audit may have begun, and it is blind.
    return tally.scores_stand


def recount(session: Session, batch: Batch) -> Tally:
    """Exact, however long it takes."""
    stamp = stamp_of(session, batch)
    known: dict[tuple[int, Stamp], Tally] = session.info.setdefault("tallies", {})
    if (batch.id, stamp) not in known:
        known[batch.id, stamp] = tally_of(load_ledger(session, batch), stamp)
    return known[batch.id, stamp]


def store(session: Session, batch: Batch, tally: Tally) -> None:
    """The caller holds the question's lock."""
    batch.tally = tally
    if tally.stamp != stamp_of(session, batch):
        jobs.request_plan(session, batch.question_id, batch.id)


def _checked(ledger: Ledger) -> Checked:
    accepted = ledger.accepted
    audits = [each.frozen.audit for each in accepted]
    return Checked(
        rmse_bound=bound_on_total((each.part, each.rmse_bound) for each in accepted),
        confidence_level=confidence_level(accepted, ledger.batch.policy),
        estimated_rmse=bound_on_total((each.part, each.freeze.estimated_rmse) for each in accepted),
        draws=sum(len(audit.draws) - len(audit.waiting) for audit in audits),
        unchecked=max(each.unchecked for each in accepted),
    )
