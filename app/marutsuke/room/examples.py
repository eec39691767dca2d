"""The graded texts that the screen learns from and shows."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from marutsuke.exams.models import Batch, Unit
from marutsuke.questions.rubrics import Decisions
from marutsuke.review.gradebook import counts_for, load_gradebook
from marutsuke.review.models import Grade


def latest_graded(
    session: Session, batch: Batch, limit: int, *only: ColumnElement[bool]
) -> dict[int, str]:
    """Texts by unit, newest first. The limit keeps a request as quick in a batch of any size."""
    query = select(Unit.id, Unit.text).join(Grade).where(counts_for(batch), Grade.shared, *only)
    return dict(session.execute(query.order_by(Grade.id.desc()).limit(limit)).all())


def decisions_on(session: Session, batch: Batch, unit_ids: Collection[int]) -> dict[int, Decisions]:
    """What stands now on each of these units, corrections included."""
    units = load_gradebook(session, batch, Grade.unit_id.in_(unit_ids) & Grade.shared).units
    return {each: units[each].decisions for each in unit_ids if each in units}
