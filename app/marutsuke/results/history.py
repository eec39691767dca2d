"""A result's history: its grades, the model's part, and its appeals."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.calibration.models import Freeze, ModelVersion, Prediction
from marutsuke.db import find
from marutsuke.engine.rubric import TOTAL
from marutsuke.exams.intake_models import EarlierText
from marutsuke.exams.models import Answer, Batch, Unit
from marutsuke.questions.models import RubricVersion, rubric_of
from marutsuke.results.columns import scores_shown
from marutsuke.results.models import Appeal, Reason
from marutsuke.results.schemas import Event
from marutsuke.review.gradebook import counts_for
from marutsuke.review.models import Grade
from marutsuke.review.schemas import GradeOut


def describe(session: Session, batch: Batch, grade: Grade) -> GradeOut:
    """In the points that it was worth when given."""
    rubric = rubric_of(session, batch.question, grade.rubric_version)
    text = find(session, Unit, grade.unit_id).text if grade.unit_id else None
    return GradeOut(
        id=grade.id,
        scores=rubric.scores(grade.decisions),
        total=rubric.mark(grade.decisions, text).total,
        comment=grade.comment,
        selection=grade.selection,
        grader=find(session, User, grade.grader_id).label,
        rubric_version=grade.rubric_version,
        created_at=grade.created_at,
    )


def grades_on(session: Session, batch: Batch, answer: Answer) -> Sequence[Grade]:
    """Every grade on an answer, and those on its texts that count for it, oldest first."""
    earlier = select(EarlierText.unit_id).filter_by(answer_id=answer.id)
    units = [unit_id for unit_id in (answer.unit_id, *session.scalars(earlier)) if unit_id]
    on_unit = select(Grade.id).where(Grade.unit_id.in_(units), Grade.shared, counts_for(batch))
    ids = on_unit.union(select(Grade.id).filter_by(answer_id=answer.id))
    return session.scalars(select(Grade).where(Grade.id.in_(ids)).order_by(Grade.id)).all()


def history(session: Session, batch: Batch, answer: Answer) -> list[Event]:
    """All that has happened to a result, oldest first."""
    resubmitted = session.scalars(select(EarlierText).filter_by(answer_id=answer.id)).all()
    events = [
        *_grades(session, batch, answer, resubmitted),
        *_predictions(session, batch, answer),
        *(Event(kind="resubmitted", at=e.replaced_at, earlier_text=e.text) for e in resubmitted),
        *_appeals(session, answer),
    ]
    if events:
        events += _rubric_edits(session, batch, since=min(event.at for event in events))
    if batch.released_at:
        events.append(Event(kind="released", at=batch.released_at))
    return sorted(events, key=lambda event: event.at)


def _grades(
    session: Session, batch: Batch, answer: Answer, resubmitted: Sequence[EarlierText]
) -> Iterator[Event]:
    opinions = select(Grade).filter_by(batch_id=batch.id, unit_id=answer.unit_id or 0)
    second = session.scalars(opinions.where(Grade.selection.in_(("double", "second_look"))))
    grades = [*grades_on(session, batch, answer), *second]
    given = select(Reason.grade_id, Reason.text).where(Reason.grade_id.in_(g.id for g in grades))
    reasons = dict(session.execute(given).all())
    replaced_at = {earlier.unit_id: earlier.replaced_at for earlier in resubmitted}
    for grade in grades:
        until = replaced_at.get(grade.unit_id, grade.created_at)
        if grade.unit_id != answer.unit_id and grade.created_at > until:
            continue  # The student had taken that text back by then.
        shown = describe(session, batch, grade)
        yield Event(
            kind="grade",
            at=grade.created_at,
            by=shown.grader,
            reason=reasons.get(grade.id, ""),
            on_identical=grade.shared and grade.answer_id != answer.id,
            **shown.model_dump(include=set(Event.model_fields)),
        )


def _predictions(session: Session, batch: Batch, answer: Answer) -> Iterator[Event]:
    """What was accepted from the model, even where a person has overruled it since."""
    if not (batch.released or scores_shown(session, batch)):
        return  # An audit may yet draw this answer, and it is blind.
    accepted = (
        select(Prediction, Freeze, ModelVersion.rubric_version)
        .join_from(Prediction, Freeze)
        .join(ModelVersion)
        .where(Freeze.batch_id == batch.id, Prediction.unit_id == (answer.unit_id or 0))
    )
    for prediction, freeze, version in session.execute(accepted):
        marks = rubric_of(session, batch.question, version).mark(prediction.decisions, answer.text)
        whole = freeze.part == TOTAL
        yield Event(
            kind="model",
            at=freeze.created_at,
            total=marks.total if whole else None,
            scores={key: each for key, each in marks.scores.items() if whole or key == freeze.part},
            rubric_version=version,
            confidence=prediction.confidence,
        )


def _appeals(session: Session, answer: Answer) -> Iterator[Event]:
    for appeal in session.scalars(select(Appeal).filter_by(answer_id=answer.id)):
        yield Event(
            kind="appealed",
            at=appeal.opened_at,
            by=label_of(session, appeal.opened_by),
            reason=appeal.grounds,
            appeal_id=appeal.id,
        )
        if appeal.status != "open" and appeal.decided_at:
            yield Event(
                kind=appeal.status,
                at=appeal.decided_at,
                by=label_of(session, appeal.decided_by),
                comment=appeal.reply,
                appeal_id=appeal.id,
            )


def _rubric_edits(session: Session, batch: Batch, since: datetime) -> Iterator[Event]:
    edits = select(RubricVersion).filter_by(question_id=batch.question_id)
    followed = RubricVersion.version <= batch.rubric_version
    for edit in session.scalars(edits.where(followed, RubricVersion.created_at > since)):
        by = label_of(session, edit.author_id)
        yield Event(kind="rubric", at=edit.created_at, by=by, rubric_version=edit.version)


def label_of(session: Session, user_id: int | None) -> str | None:
    return find(session, User, user_id).label if user_id else None
