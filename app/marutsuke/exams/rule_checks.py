"""Which text rules each unit breaks. A unit's text never changes, so a process reads it once."""

from collections.abc import Collection, Mapping
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache
from sqlalchemy import ColumnElement, event, select
from sqlalchemy.orm import Session

from marutsuke.exams.models import Unit
from marutsuke.questions.models import Question
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.questions.text_rules import TextRule

Broken = Mapping[int | None, tuple[TextRule, ...]]
"""By unit id. Units that break no rule are left out."""


class _Checked(NamedTuple):
    through: int
    broken: Broken


_checked: LRUCache[object, _Checked] = LRUCache(64)
_lock = Lock()


def broken_in(session: Session, question: Question, rubric: StoredRubric) -> Broken:
    """For all of a question's units. They are added under its lock, so their ids only rise."""
    if not rubric.rules:
        return {}
    key = (session.get_bind().engine.url, question.id, question.created_at, rubric.rules)
    with _lock:
        known = _checked.get(key, _Checked(0, {}))
    new = _check(session, rubric, Unit.question_id == question.id, Unit.id > known.through)
    if not new.through:
        return known.broken
    checked = _Checked(new.through, {**known.broken, **new.broken})

    def remember(_: Session) -> None:
        with _lock:
            _checked[key] = checked

    # After a rollback, SQLite gives the ids of the units that it had added to other texts.
    event.listen(session, "after_commit", remember, once=True)
    return checked.broken


def broken_among(session: Session, rubric: StoredRubric, unit_ids: Collection[int]) -> Broken:
    return _check(session, rubric, Unit.id.in_(unit_ids)).broken if rubric.rules else {}


def _check(session: Session, rubric: StoredRubric, *which: ColumnElement[bool]) -> _Checked:
    rows = session.execute(select(Unit.id, Unit.text).where(*which)).all()
    broken: Broken = {unit_id: rules for unit_id, text in rows if (rules := rubric.broken_by(text))}
    return _Checked(max((unit_id for unit_id, _ in rows), default=0), broken)
