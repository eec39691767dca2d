"""Finding a batch's results by their text, score, source, grader or last change."""

import unicodedata
from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import numpy as np
from fastapi import Depends, Query
from pydantic import BeforeValidator, FiniteFloat
from sqlalchemy import ColumnElement, Text, cast, func, or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from marutsuke.db import now
from marutsuke.engine.arrays import Bools, Ints
from marutsuke.errors import InputError
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.schemas import Source
from marutsuke.exams.tallies import stamp_of
from marutsuke.fields import Id, Line
from marutsuke.questions.models import rubric_of
from marutsuke.results.columns import SOURCES, Rows, columns_of
from marutsuke.review.models import Grade

_CLOCK_SKEW = timedelta(seconds=5)
_BLANK_IS_NONE = BeforeValidator(lambda value: None if value == "" else value)  # As a form sends.
_Points = Annotated[FiniteFloat | None, _BLANK_IS_NONE]


@dataclass(frozen=True)
class Filters:
    search: Annotated[Line, Query(description="Part of the text, the id or the name.")] = ""
    source: Annotated[Literal[Source, "open"] | None, _BLANK_IS_NONE] = None
    grader_id: Annotated[Id | None, _BLANK_IS_NONE] = None
    min_total: _Points = None
    max_total: _Points = None
    item: Annotated[Line, Query(description="An item's key, to go with `item_points`.")] = ""
    item_points: _Points = None
    conflict: bool = False
    updated_since: datetime | None = None

    @property
    def given(self) -> dict[str, object]:
        defaults = vars(Filters())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}


Filtering = Annotated[Filters, Depends()]


def matching(session: Session, batch: Batch, filters: Filters, after: int, limit: int) -> list[int]:
    """The ids of the next answers that match. A page costs little more than its own length."""
    rows = columns_of(session, batch)
    start, size = bisect_right(rows["answer_id"], after), limit
    found: list[int] = []
    while len(found) < limit and start < len(rows):
        found += all_matching(session, batch, rows[start : start + size], filters).tolist()
        start, size = start + size, 4 * size
    return found[:limit]


def all_matching(session: Session, batch: Batch, rows: Rows, filters: Filters) -> Ints:
    keep = np.ones(len(rows), bool)
    if filters.search and len(rows):
        keep &= _mentioning(session, batch, rows["answer_id"], filters.search)
    if filters.source:
        keep &= rows["source"] == SOURCES[filters.source]
    if filters.grader_id:
        keep &= rows["grader_id"] == filters.grader_id
    if filters.min_total is not None:
        keep &= rows["total"] >= filters.min_total
    if filters.max_total is not None:
        keep &= rows["total"] <= filters.max_total
    if filters.item or filters.item_points is not None:
        keep &= _scored(session, batch, rows, filters.item, filters.item_points)
    if filters.conflict:
        keep &= rows["conflict"]
    if filters.updated_since:
        keep &= _changed(session, batch, rows, filters.updated_since)
    return np.asarray(rows["answer_id"][keep])


def contains(
    session: Session, words: str, *fields: InstrumentedAttribute[str | None]
) -> ColumnElement[bool]:
    """An input method may have typed the letters, digits or space in another width."""
    narrow = unicodedata.normalize("NFKC", words)
    spellings = sorted({words, narrow, narrow.replace(" ", "\u3000")})
    # Folding every text's case takes most of the time. SQLite's LIKE ignores case by itself.
    folds = words.lower() != words.upper() and session.get_bind().dialect.name != "sqlite"
    tests = [field.icontains if folds else field.contains for field in fields]
    return or_(*(test(each, autoescape=True) for test in tests for each in spellings))


def watermark(session: Session, batch: Batch) -> datetime:
    """A time before every change that this request cannot see yet.

    Changes are made one after another under the question's lock, so an unfinished one is later
    than the last finished one, however long it takes.
    """
    just_after = _last_change(session, batch) + timedelta(microseconds=1)
    return min(just_after, now() - _CLOCK_SKEW)


def _mentioning(session: Session, batch: Batch, answer_ids: Ints, words: str) -> Bools:
    # As one string, since a common word brings back most of the batch.
    query = select(func.aggregate_strings(cast(Answer.id, Text), " ")).where(
        Answer.batch_id == batch.id,
        Answer.id.between(int(answer_ids[0]), int(answer_ids[-1])),
        contains(session, words, Answer.external_id, Answer.name, Answer.text),
    )
    return np.isin(answer_ids, np.fromstring(session.scalar(query) or "", int, sep=" "))


def _scored(session: Session, batch: Batch, rows: Rows, key: str, points: float | None) -> Bools:
    keys = [item.key for item in rubric_of(session, batch.question, batch.rubric_version).items]
    if key not in keys or points is None:
        raise InputError("Give `item_points` and an `item`, one of: {keys}.", keys=", ".join(keys))
    judged = rows["source"] != SOURCES["rule"]
    return np.asarray(judged & np.isclose(rows["scores"][:, keys.index(key)], points))


def _changed(session: Session, batch: Batch, rows: Rows, since: datetime) -> Bools:
    moment = (since if since.tzinfo else since.replace(tzinfo=UTC)).timestamp()
    changed = rows["updated_at"] >= moment
    if not batch.released and _last_change(session, batch).timestamp() >= moment:
        # Any grade can complete the audit, or reopen it, and so show or hide every model score.
        changed |= np.isin(rows["source"], [SOURCES["model"], SOURCES["open"]])
    return np.asarray(changed)


def _last_change(session: Session, batch: Batch) -> datetime:
    grade = session.get(Grade, stamp_of(session, batch).last_grade_id)
    return max(batch.revised_at, grade.created_at) if grade else batch.revised_at
