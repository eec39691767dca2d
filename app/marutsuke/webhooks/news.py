"""What webhooks have yet to hear about a batch.

Results are derived, so a change is found by comparing them with those last seen. That catches
every cause alike: a correction, an appeal, new points in the rubric, a withdrawal.
"""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, delete, insert, select
from sqlalchemy.orm import Session

from marutsuke.exams import progress
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer, Batch, Exam
from marutsuke.exams.results import Result, results_of
from marutsuke.exams.schemas import BatchOut, ResultOut
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import lock_question
from marutsuke.webhooks.models import Delivery, EventType, KnownBatch, KnownResult
from marutsuke.webhooks.service import webhooks_of

_NO_MARK = "null"


@dataclass(frozen=True)
class News:
    batch: Batch
    status: BatchOut
    marks: dict[int, str]
    """By answer, for those whose final result is not the one last seen."""
    changed: list[Result]
    """Those of them that are worth telling."""
    last_change: datetime


def look_out(session: Session, batch: Batch) -> None:
    """Call this after anything that may have changed the batch, with its question locked."""
    if webhooks_of(session, batch.question.course_id):
        jobs.request(session, "announce", batch.question_id, batch.id)


def take_stock(session: Session, course_id: int) -> None:
    """For a new webhook: learn how things stand, in order to see when they change."""
    batches = select(Batch).join(Exam).where(Exam.course_id == course_id)
    for batch in session.scalars(batches.order_by(Batch.question_id)).all():
        lock_question(session, batch.question_id)
        look_out(session, batch)


def gather(session: Session, batch: Batch) -> News:
    ledger = load_ledger(session, batch)
    seen = select(KnownResult.answer_id, KnownResult.marks).join(Answer)
    known = dict(session.execute(seen.where(Answer.batch_id == batch.id)).all())
    webhooks = webhooks_of(session, batch.question.course_id)
    # A mark may have been changed before anyone looked at what it was first.
    changes = {g.id for g in ledger.gradebook.grades if g.selection in ("correction", "appeal")}
    was_open = select(KnownBatch.collecting).filter_by(batch_id=batch.id)
    is_open = batch.policy.collecting or session.scalar(was_open)
    marks, changed, last_change = {}, [], batch.revised_at
    for result in results_of(ledger):
        final, last_change = _final_marks(result), max(last_change, result.updated_at)
        if final != known.get(result.answer_id, _NO_MARK):
            marks[result.answer_id] = final
            # First marks are covered by the batch's own events, unless it is open and none is near.
            singular = is_open or result.revision in changes
            recent = any(result.updated_at >= webhook.created_at for webhook in webhooks)
            if result.answer_id in known or (singular and recent):
                changed.append(result)
    return News(batch, progress.describe(session, ledger), marks, changed, last_change)


def announce(session: Session, news: News) -> None:
    """The caller holds the question's lock."""
    where = {"batch_id": news.batch.id, "question_id": news.batch.question_id}
    where["exam_id"] = news.batch.exam_id
    webhooks = webhooks_of(session, news.batch.question.course_id)
    events = [*_result_events(news), *_batch_events(session, news)]
    if rows := [
        {
            "webhook_id": webhook.id,
            "answer_id": data.get("answer_id"),
            "message_id": f"msg_{uuid.uuid4().hex}",
            "type": kind,
            "data": where | data,
        }
        for kind, data in events
        for webhook in webhooks
        if kind in webhook.events and webhook.created_at <= news.last_change
    ]:
        session.execute(insert(Delivery), rows)
    if seen := [{"answer_id": each, "marks": marks} for each, marks in news.marks.items()]:
        earlier = delete(KnownResult).filter_by(answer_id=bindparam("answer_id"))
        session.connection().execute(earlier, seen)
        session.execute(insert(KnownResult), seen)


def _final_marks(result: Result) -> str:
    if result.status != "final":
        return _NO_MARK
    return json.dumps([result.total, result.scores], sort_keys=True)


def _result_events(news: News) -> Iterator[tuple[EventType, dict[str, Any]]]:
    for result in news.changed:
        yield "result.changed", ResultOut(**result._asdict()).model_dump(mode="json")


def _batch_events(session: Session, news: News) -> Iterator[tuple[EventType, dict[str, Any]]]:
    status = news.status
    known = session.scalar(select(KnownBatch).filter_by(batch_id=status.id))
    session.add(known := known or KnownBatch(batch_id=status.id))
    done = status.state == "released" or (
        status.state == "done" and not news.batch.policy.collecting
    )
    data = status.model_dump(mode="json", include={"title", "counts", "assurance", "certificate"})
    if done and not known.done:
        yield "batch.done", data
    if status.released_at and status.released_at != known.released_at:
        yield "batch.released", data
    known.done, known.released_at = done, status.released_at
    known.collecting = news.batch.policy.collecting
