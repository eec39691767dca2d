"""Merging a question's identical answers."""

import hashlib
from collections.abc import Iterable, Sequence

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from marutsuke.exams.models import Unit
from marutsuke.questions.models import Question


def units_for(
    session: Session, question: Question, texts: Sequence[str | None]
) -> list[int | None]:
    """Each text's unit, added if it is new; None for a blank. The caller holds the lock."""
    trimmed = [(text or "").strip() for text in texts]
    digests = {text: hashlib.sha256(text.encode()).hexdigest() for text in trimmed if text}
    known = _ids_by_digest(session, question)
    if new := [
        {"question_id": question.id, "digest": digest, "text": text}
        for text, digest in digests.items()
        if digest not in known
    ]:
        session.execute(insert(Unit), new)
        known = _ids_by_digest(session, question)
    return [known[digests[text]] if text else None for text in trimmed]


def texts_of(session: Session, question: Question, unit_ids: Iterable[int]) -> list[str]:
    rows = session.execute(select(Unit.id, Unit.text).filter_by(question_id=question.id))
    texts = dict(rows.all())
    return [texts[unit_id] for unit_id in unit_ids]


def _ids_by_digest(session: Session, question: Question) -> dict[str, int]:
    rows = session.execute(select(Unit.digest, Unit.id).filter_by(question_id=question.id))
    return dict(rows.all())
