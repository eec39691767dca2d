"""How answers that are sent differ from those that a batch holds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.schemas import AnswerIn
from marutsuke.exams.units import narrowed_to
from marutsuke.sheets.ids import loosely


class Stored(NamedTuple):
    id: int
    external_id: str
    text: str | None
    unit_id: int | None
    name: str | None
    outside: dict[str, float] | None
    resubmissions: int


@dataclass(frozen=True)
class Difference:
    added: list[AnswerIn]
    changed: list[tuple[Stored, AnswerIn]]
    unchanged: list[tuple[Stored, AnswerIn]]


def compare(session: Session, batch: Batch, answers: Sequence[AnswerIn]) -> Difference:
    query = select(*(getattr(Answer, name) for name in Stored._fields)).filter_by(batch_id=batch.id)
    sent = narrowed_to(Answer.external_id, [answer.external_id for answer in answers])
    stored = {row.external_id: Stored._make(row) for row in session.execute(query.where(sent))}
    difference = Difference([], [], [])
    for answer in answers:
        if (old := stored.get(answer.external_id)) is None:
            difference.added.append(answer)
        elif _lines(old.text) == _lines(answer.text):
            difference.unchanged.append((old, answer))
        else:
            difference.changed.append((old, answer))
    return difference


def answer_ids(session: Session, batch: Batch, external_ids: Collection[str]) -> dict[str, int]:
    """By external id: those asked for, and perhaps others."""
    query = select(Answer.external_id, Answer.id).filter_by(batch_id=batch.id)
    return dict(session.execute(query.where(narrowed_to(Answer.external_id, external_ids))).all())


def students_in(session: Session, batch: Batch) -> set[str]:
    return set(session.scalars(select(Answer.external_id).filter_by(batch_id=batch.id)))


def names_in(session: Session, batches: Sequence[Batch]) -> dict[str, str | None]:
    """Every student's name, by external id."""
    query = select(Answer.external_id, func.max(Answer.name)).group_by(Answer.external_id)
    return dict(session.execute(query.where(Answer.batch_id.in_([b.id for b in batches]))).all())


def near_matches(sent: Collection[str], stored: Collection[str]) -> dict[str, str]:
    """New ids, such as 429, that may be a spreadsheet's spelling of a stored one, such as 0429."""
    unclaimed = {loosely(external_id): external_id for external_id in set(stored).difference(sent)}
    return {
        external_id: match
        for external_id in sent
        if unclaimed
        and external_id not in stored
        and (match := unclaimed.get(loosely(external_id)))
    }


def _lines(text: str | None) -> list[str] | None:
    """Saving a sheet in another program can change its line ends, which is no new answer."""
    return None if text is None else text.strip().splitlines()
