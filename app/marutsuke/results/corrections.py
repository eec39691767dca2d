"""A teacher's change to a result. After the release it is logged as an appeal."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.errors import ConflictError
from marutsuke.exams.models import Answer, Batch
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.results.schemas import CorrectionIn
from marutsuke.review import grades
from marutsuke.review.gradebook import load_gradebook
from marutsuke.review.grades import NewGrade
from marutsuke.review.models import Grade, Task


def correct(session: Session, user: User, batch: Batch, answer: Answer, body: CorrectionIn) -> None:
    lock_question(session, batch.question_id)
    gradebook = load_gradebook(session, batch, Grade.unit_id == answer.unit_id)
    version = batch.rubric_version
    latest = gradebook.latest(answer.id, answer.unit_id)
    if body.revision != (latest.id if latest else 0) or body.rubric_version not in (None, version):
        raise ConflictError("This grade or its rubric changed after you opened it. Reload first.")
    drawn = select(Task.id).filter_by(unit_id=answer.unit_id, selection="audit", state="open")
    if session.scalar(drawn.filter_by(batch_id=batch.id)):
        raise ConflictError("This answer is waiting in the spot check. Grade it there first.")
    rubric = rubric_of(session, batch.question, version)
    grade = NewGrade(
        answer.unit_id,
        answer.id,
        rubric.waive(
            grades.decide(rubric, body.scores, rubric.items), answer.text, body.waive_rules
        ),
        shared=body.identical and answer.unit_id is not None,
        comment=body.comment,
    )
    grades.record(session, user, batch, "appeal" if batch.released else "correction", [grade])


def count_identical(session: Session, batch: Batch, answer: Answer) -> int:
    """The answers that a correction can reach: before the release, other batches' too."""
    reached = Batch.id == batch.id
    if not batch.released:
        reached |= Batch.released_rubric.is_(None) & (Batch.era == batch.era)
    query = select(func.count()).select_from(Answer).join(Batch).where(reached)
    return session.scalars(query.where(Answer.unit_id == (answer.unit_id or 0))).one()
