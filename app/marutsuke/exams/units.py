"""Merging a question's identical answers."""

import hashlib
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import ColumnElement, insert, select, true
from sqlalchemy.orm import InstrumentedAttribute, Session

from marutsuke.exams.models import Unit
from marutsuke.questions.models import Question

MOST_LOOKED_UP = 1_000


def units_for(
    session: Session, question: Question, texts: Sequence[str | None]
) -> list[int | None]:
    """Each text's unit, added if it is new; None for a blank. The caller holds the lock."""
    trimmed = [(text or "").strip() for text in texts]
    digests = {text: hashlib.sha256(text.encode()).hexdigest() for text in trimmed if text}
    query = select(Unit.digest, Unit.id).filter_by(question_id=question.id)
    query = query.where(narrowed_to(Unit.digest, digests.values()))
    known = dict(session.execute(query).all())
    if new := [
        {"question_id": question.id, "digest": digest, "text": text}
        for text, digest in digests.items()
        if digest not in known
    ]:
        session.connection().execute(insert(Unit), new)
        known = dict(session.execute(query).all())
    return [known[digests[text]] if text else None for text in trimmed]


def texts_of(session: Session, question: Question, unit_ids: Iterable[int]) -> list[str]:
    rows = session.execute(select(Unit.id, Unit.text).filter_by(question_id=question.id))
    texts = dict(rows.all())
    return [texts[unit_id] for unit_id in unit_ids]


def narrowed_to(column: InstrumentedAttribute[str], values: Collection[str]) -> ColumnElement[bool]:
    """Looks a few values up in the index. For many it is quicker to read every row once."""
    return column.in_(list(values)) if len(values) <= MOST_LOOKED_UP else true()
