"""A teacher's change to a result. After the release it reaches no other batch."""

from collections.abc import Sequence

from sqlalchemy import func, insert, literal, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.errors import ConflictError
from marutsuke.exams.models import Answer, Batch
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.results.models import Appeal, Reason
from marutsuke.results.schemas import CorrectionIn
from marutsuke.review import grades
from marutsuke.review.gradebook import last_grade_id, load_gradebook
from marutsuke.review.grades import NewGrade
from marutsuke.review.models import Grade, Task


def correct(session: Session, user: User, batch: Batch, answer: Answer, body: CorrectionIn) -> int:
    """Returns the new grade's id."""
    lock_question(session, batch.question_id)
    if batch.released and open_appeal_on(session, answer):
        raise ConflictError("This answer has an open appeal. Decide that instead.")
    return regrade(session, user, batch, answer, body)


def regrade(session: Session, user: User, batch: Batch, answer: Answer, body: CorrectionIn) -> int:
    """The caller holds the question's lock."""
    _check_unchanged(session, batch, answer, body)
    drawn = select(Task.id).filter_by(unit_id=answer.unit_id, selection="audit", state="open")
    if session.scalar(drawn.filter_by(batch_id=batch.id)):
        raise ConflictError("This answer is waiting in the spot check. Grade it there first.")
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    decisions = grades.decide(rubric, body.scores, rubric.items)
    grade = NewGrade(
        answer.unit_id,
        answer.id,
        rubric.waive(decisions, answer.text, body.waive_rules),
        shared=body.identical and answer.unit_id is not None,
        comment=body.comment,
    )
    record_with_reason(session, user, batch, [grade], body.reason)
    return last_grade_id(session, batch.question_id)


def record_with_reason(
    session: Session, user: User, batch: Batch, changes: Sequence[NewGrade], reason: str
) -> None:
    """The caller holds the question's lock."""
    before = last_grade_id(session, batch.question_id)
    grades.record(session, user, batch, "appeal" if batch.released else "correction", changes)
    if reason.strip():
        added = select(Grade.id, Grade.answer_id, literal(reason)).filter_by(batch_id=batch.id)
        columns = ["grade_id", "answer_id", "text"]
        session.execute(insert(Reason).from_select(columns, added.where(Grade.id > before)))


def open_appeal_on(session: Session, answer: Answer) -> Appeal | None:
    return session.scalar(select(Appeal).filter_by(answer_id=answer.id, status="open"))


def count_identical(session: Session, batch: Batch, answer: Answer) -> int:
    """The answers that a correction can reach: before the release, other batches' too."""
    reached = Batch.id == batch.id
    if not batch.released:
        reached |= Batch.released_rubric.is_(None) & (Batch.era == batch.era)
    query = select(func.count()).select_from(Answer).join(Batch).where(reached)
    return session.scalars(query.where(Answer.unit_id == (answer.unit_id or 0))).one()


def _check_unchanged(session: Session, batch: Batch, answer: Answer, body: CorrectionIn) -> None:
    if body.resubmissions not in (None, answer.resubmissions):
        raise ConflictError("The student sent another text after you opened this. Reload first.")
    gradebook = load_gradebook(session, batch, Grade.unit_id == answer.unit_id)
    latest = gradebook.latest(answer.id, answer.unit_id)
    same_rubric = body.rubric_version in (None, batch.rubric_version)
    if body.revision != (latest.id if latest else 0) or not same_rubric:
        raise ConflictError("This grade or its rubric changed after you opened it. Reload first.")
