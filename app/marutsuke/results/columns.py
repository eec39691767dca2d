"""A whole batch's results as one array, for filtering and counting at any size.

Scoring 100,000 answers takes seconds, so the array is kept: in this process, and by the plan job in
the database. Whoever reads it first rescores the answers graded since, so it is never out of date.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock
from typing import get_args

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from marutsuke.engine.arrays import Ints
from marutsuke.exams.ledger import load_ledger, scores_stand
from marutsuke.exams.models import Batch
from marutsuke.exams.results import Result, results_for, results_of
from marutsuke.exams.schemas import Source
from marutsuke.exams.tallies import QUICK_ROWS, stamp_of
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.results.models import StoredColumns
from marutsuke.review.models import Grade

Rows = NDArray[np.void]
"""One for each answer, in order of id. `_rows` names the fields; 0 or NaN stands for none."""

SOURCES: dict[str, int] = {name: code for code, name in enumerate(("open", *get_args(Source)))}
_MOST_BEHIND = 300  # Answers that every reader of the stored array may have to rescore.


@dataclass(frozen=True)
class _Copy:
    basis: str
    """All that results depend on, other than grades."""
    last_grade_id: int
    rows: Rows


_copies: LRUCache[tuple[int, int], _Copy] = LRUCache(maxsize=16)
_lock = Lock()


def columns_of(session: Session, batch: Batch) -> Rows:
    """Shared between requests: never change it, or ask for it after an uncommitted grade."""
    return _current(session, batch).rows


def results_now(session: Session, batch: Batch, answer_ids: Sequence[int]) -> list[Result]:
    return results_for(session, batch, answer_ids=answer_ids, stand=scores_shown(session, batch))


def scores_shown(session: Session, batch: Batch) -> bool:
    """Exact, unlike a tally that is behind, but the audit is worked out only if it has to be."""
    stamp = stamp_of(session, batch)
    if batch.tally and batch.tally.stamp == stamp:
        return batch.tally.scores_stand
    known: dict[object, bool] = session.info.setdefault("scores_shown", {})
    if (batch.id, stamp) not in known:
        known[batch.id, stamp] = scores_stand(session, batch)
    return known[batch.id, stamp]


def store_columns(session: Session, batch_id: int) -> None:
    """Spare the next reader of a large batch the wait. It takes the question's lock last."""
    batch = session.get(Batch, batch_id)
    if batch is None or batch.tally is None or batch.tally.rows <= QUICK_ROWS:
        return
    copy = _current(session, batch)
    stored = select(StoredColumns.last_grade_id).filter_by(batch_id=batch.id, basis=copy.basis)
    since = session.scalar(stored)
    if since is not None and len(_regraded(session, batch, copy.rows, since)) <= _MOST_BEHIND:
        return
    file = io.BytesIO()
    np.savez_compressed(file, rows=copy.rows)
    lock_question(session, batch.question_id)
    if session.get(Batch, batch_id):
        session.execute(delete(StoredColumns).filter_by(batch_id=batch_id))
        stamp = {"basis": copy.basis, "last_grade_id": copy.last_grade_id}
        session.add(StoredColumns(batch_id=batch_id, rows=file.getvalue(), **stamp))


def _current(session: Session, batch: Batch) -> _Copy:
    # Read before the results, which may then be newer than the stamp but never older.
    last_grade_id = stamp_of(session, batch).last_grade_id
    basis = _basis(batch, scores_shown(session, batch))
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    with _lock:
        copy = _copies.get((batch.id, batch.seed))
    if copy and copy.basis != basis:
        copy = None
    newer = StoredColumns.last_grade_id > (copy.last_grade_id if copy else -1)
    query = select(StoredColumns).filter_by(batch_id=batch.id, basis=basis)
    if stored := session.scalar(query.where(newer)):
        copy = _Copy(basis, stored.last_grade_id, np.load(io.BytesIO(stored.rows))["rows"])

    if copy is None:
        ledger = load_ledger(session, batch)
        rows = _rows(rubric, results_of(ledger))
        copy = _Copy(_basis(batch, ledger.scores_stand), last_grade_id, rows)
    elif copy.last_grade_id < last_grade_id:
        answer_ids = _regraded(session, batch, copy.rows, copy.last_grade_id).tolist()
        fresh = _rows(rubric, results_now(session, batch, answer_ids))
        rows = copy.rows.copy()
        rows[np.searchsorted(rows["answer_id"], fresh["answer_id"])] = fresh
        copy = _Copy(basis, last_grade_id, rows)
    with _lock:
        _copies[batch.id, batch.seed] = copy
    return copy


def _basis(batch: Batch, stand: bool) -> str:
    generation = 0 if batch.released else batch.question.generation
    return f"{batch.revised_at.isoformat()} {generation} {batch.rubric_version} {stand}"


def _regraded(session: Session, batch: Batch, rows: Rows, since: int) -> Ints:
    """The answers that a later grade may have reached."""
    later = select(Grade.unit_id, Grade.answer_id).filter_by(question_id=batch.question_id)
    grades = session.execute(later.where(Grade.id > since)).all()
    reached = np.isin(rows["unit_id"], [unit_id for unit_id, _ in grades if unit_id])
    reached |= np.isin(rows["answer_id"], [answer_id for _, answer_id in grades if answer_id])
    return np.asarray(rows["answer_id"][reached])


def _rows(rubric: StoredRubric, results: Sequence[Result]) -> Rows:
    fields = [
        ("answer_id", "i4"),
        ("unit_id", "i4"),
        ("grader_id", "i4"),
        ("source", "i1"),
        ("conflict", "?"),
        ("updated_at", "f8"),
        ("total", "f8"),
        ("scores", "f8", (len(rubric.items),)),
        ("broken", "?", (len(rubric.rules),)),
    ]
    values = [
        (
            result.answer_id,
            result.unit_id or 0,
            result.grader_id or 0,
            SOURCES[result.source or "open"],
            result.conflict,
            result.updated_at.timestamp(),
            result.total,
            [result.scores and result.scores[item.key] for item in rubric.items],
            [rule in result.broken_rules for rule in rubric.rules],
        )
        for result in results
    ]
    return np.array(values, fields)
