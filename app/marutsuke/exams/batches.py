"""Finding batches."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.courses import require_role
from marutsuke.accounts.models import CourseRole, User
from marutsuke.db import find
from marutsuke.exams.models import Batch
from marutsuke.questions.models import Question
from marutsuke.review import teams


def open_batch(session: Session, user: User, batch_id: int, needs: CourseRole) -> Batch:
    batch = find(session, Batch, batch_id)
    require_role(session, user, batch.question.course_id, needs)
    teams.check_on_team(session, user, batch.question)
    return batch


def batches_of(session: Session, question_id: int) -> Sequence[Batch]:
    """Newest first."""
    query = select(Batch).filter_by(question_id=question_id).order_by(Batch.id.desc())
    return session.scalars(query).all()


def unreleased_batches(session: Session, question_id: int) -> list[Batch]:
    return [batch for batch in batches_of(session, question_id) if not batch.released]


def empty_batch(question: Question) -> Batch:
    """An unsaved batch with no answers: the question's grades as its next batch would see them."""
    return Batch(
        question=question,
        question_id=question.id,
        policy=question.policy,
        seed=0,
        era=question.era,
    )
