"""The answers that may deserve what an upheld appeal won."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import find
from marutsuke.engine.likeness import most_alike
from marutsuke.errors import ConflictError
from marutsuke.exams.models import Answer
from marutsuke.exams.results import results_for
from marutsuke.exams.units import texts_of
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.results.appeal_schemas import Related, RelatedAnswers
from marutsuke.results.columns import Rows, columns_of
from marutsuke.results.corrections import record_with_reason
from marutsuke.results.models import Appeal
from marutsuke.review.grades import NewGrade
from marutsuke.review.models import Grade

_MOST_SHOWN = 20
_MOST_KEPT = 100
_ALIKE = 0.15


def similar_units(session: Session, appeal: Appeal) -> list[int]:
    """The batch's closest other texts that lack full marks."""
    answer, batch = appeal.answer, appeal.batch
    if not (answer.unit_id and answer.text):
        return []
    rows = columns_of(session, batch)
    maximum = rubric_of(session, batch.question, batch.rubric_version).max_points
    unit_ids = np.setdiff1d(rows["unit_id"][rows["total"] < maximum], [0, answer.unit_id]).tolist()
    texts = texts_of(session, batch.question, unit_ids)
    return [unit_ids[match.row] for match in most_alike(answer.text, texts, _MOST_KEPT, _ALIKE)]


def related_answers(session: Session, appeal: Appeal) -> RelatedAnswers:
    """None unless it was upheld. An answer leaves the lists once its mark has been raised too."""
    lower = _lower(session, appeal)
    identical = lower["answer_id"][lower["unit_id"] == appeal.answer.unit_id].tolist()
    alike = lower[np.isin(lower["unit_id"], appeal.similar_units)][::-1]
    first_of = dict(alike[["unit_id", "answer_id"]].tolist())
    similar = [first_of[unit_id] for unit_id in appeal.similar_units if unit_id in first_of]
    return RelatedAnswers(
        identical_count=len(identical),
        identical=_describe(session, appeal, identical[:_MOST_SHOWN]),
        similar=_describe(session, appeal, similar[:_MOST_SHOWN]),
    )


def extend(session: Session, user: User, appeal: Appeal, reason: str) -> None:
    """Raise the identical answers to the upheld mark. One that has more keeps it."""
    batch, answer = appeal.batch, appeal.answer
    lock_question(session, batch.question_id)
    results = results_for(session, batch, unit_ids=[answer.unit_id or 0])
    won = next((result for result in results if result.answer_id == answer.id), None)
    if not (batch.released and won and won.source == "human" and won.total == appeal.new_total):
        raise ConflictError("This appeal has no upheld mark that still stands.")
    decisions = find(session, Grade, won.revision).decisions
    raised = [
        NewGrade(answer.unit_id, each.answer_id, decisions, shared=False)
        for each in results
        if each.total is not None and each.total < (won.total or 0)
    ]
    record_with_reason(session, user, batch, raised, reason)


def _lower(session: Session, appeal: Appeal) -> Rows:
    rows = columns_of(session, appeal.batch)
    others = (rows["unit_id"] > 0) & (rows["answer_id"] != appeal.answer_id)
    return np.asarray(rows[others & (rows["total"] < (appeal.new_total or 0))])


def _describe(session: Session, appeal: Appeal, answer_ids: Sequence[int]) -> list[Related]:
    answers = {a.id: a for a in session.scalars(select(Answer).where(Answer.id.in_(answer_ids)))}
    results = results_for(session, appeal.batch, answer_ids=answer_ids)
    return [
        Related(
            **result._asdict(),
            name=answers[result.answer_id].name,
            text=answers[result.answer_id].text,
        )
        for result in sorted(results, key=lambda result: answer_ids.index(result.answer_id))
    ]
