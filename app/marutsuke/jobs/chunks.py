"""Sharing out the encoding of a large batch. The fit that needs it waits until it is done."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from marutsuke.exams.models import Answer
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import Job

CHUNK = 500
WORTH_SHARING = 100  # A fit encodes fewer new answers itself, in about a second.


def unshared_units(session: Session, fit: Job) -> list[int]:
    """The batch's units that no chunk covers, if there are enough of them. In order of id."""
    chunks = select(func.max(Job.last_unit_id)).filter_by(
        batch_id=fit.batch_id, generation=fit.generation
    )
    newer = Answer.unit_id > (session.scalar(chunks) or 0)
    units = session.scalars(select(Answer.unit_id).filter_by(batch_id=fit.batch_id).where(newer))
    unit_ids = sorted({unit_id for unit_id in units if unit_id})
    return unit_ids if len(unit_ids) >= WORTH_SHARING else []


def share_out(session: Session, fit: Job, unit_ids: list[int]) -> None:
    for start in range(0, len(unit_ids), CHUNK):
        chunk = jobs.enqueue(session, "encode", fit.question_id, fit.batch_id, fit.scorer)
        chunk.first_unit_id = unit_ids[start]
        chunk.last_unit_id = unit_ids[start : start + CHUNK][-1]
    fit.state, fit.attempts = "queued", 0
    jobs.request_plan(session, fit.question_id, fit.batch_id or 0)  # It readies the batch's pages.
