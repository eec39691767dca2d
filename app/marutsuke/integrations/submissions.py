"""What an LMS is told about one student's answer, which may be only provisional."""

from typing import Any

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.calibration.store import ModelStore
from marutsuke.calibration.versions import newest_model
from marutsuke.db import not_found
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.results import Result, results_for
from marutsuke.integrations.schemas import Submitted
from marutsuke.questions.models import Question, rubric_of


def latest(session: Session, store: ModelStore, question: Question, external_id: str) -> Submitted:
    theirs = select(Answer, Batch).join(Batch).where(Batch.question_id == question.id)
    rows = session.execute(
        theirs.where(Answer.external_id == external_id).order_by(Answer.id)
    ).all()
    if not rows:
        raise not_found()
    answer, batch = rows[-1]
    (result,) = results_for(session, batch, answer_ids=[answer.id])
    fields = result._asdict() | {"revision": sum(each.resubmissions + 1 for each, _ in rows)}
    if result.status == "in_review" and batch.blindness != "hidden":
        fields |= _provisional(session, store, batch, answer, result)
    return Submitted(**fields, batch_id=batch.id)


def _provisional(
    session: Session, store: ModelStore, batch: Batch, answer: Answer, result: Result
) -> dict[str, Any]:
    """The model's score as of now, if it is one that the planner means to keep."""
    model = newest_model(session, batch)
    scored = model and store.find(model.question_id, model.predictions_file)
    if not scored or batch.outlook.by_hand:
        return {}
    unit_ids, predictions = scored
    rows = np.flatnonzero(unit_ids == answer.unit_id)
    if not len(rows) or predictions.odd[rows[0]]:
        return {}
    rubric = rubric_of(session, batch.question)
    parts = rubric.engine.parts(batch.policy.scope)
    sure = {part.key: float(predictions.confidence_in(part)[rows[0]]) for part in parts}
    taus = [batch.outlook.taus.get(key) for key in sure]
    if any(tau is None or value < tau for value, tau in zip(sure.values(), taus, strict=True)):
        return {}
    predicted = rubric.decisions(predictions.levels[rows[0]])
    marks = rubric.mark(predicted | result.decisions, answer.text)
    shown = {"source": "model", "status": "provisional", "confidence": min(sure.values())}
    return marks._asdict() | shown
