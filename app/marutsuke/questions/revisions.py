"""A question's next prompt and rubric: working out what an edit asks for, and storing it."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import now
from marutsuke.errors import ConflictError, InputError
from marutsuke.exams.batches import empty_batch, unreleased_batches
from marutsuke.questions.models import Question, RubricVersion, rubric_of
from marutsuke.questions.rubric_edits import build_rubric, levels_were_guessed, wording_differs
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.questions.schemas import QuestionChange
from marutsuke.review import tasks
from marutsuke.review.gradebook import has_grades


class WordingChangedError(ConflictError):
    """The teacher has to say whether the grades given under the old wording still hold."""


@dataclass(frozen=True)
class Revision:
    rubric: StoredRubric
    prompt: str
    is_new: bool
    needs_old_grades: bool


def propose(session: Session, question: Question, change: QuestionChange) -> Revision:
    if change.rubric_version not in (None, question.rubric_version):
        raise ConflictError("Someone else has changed this rubric. Reload it before you save.")
    old = rubric_of(session, question)
    versions = select(RubricVersion.rubric).filter_by(question_id=question.id)
    new = build_rubric(change, session.scalars(versions.order_by(RubricVersion.version)).all())
    scopes = {question.policy.scope, change.applied_to(question.policy).scope}
    if scopes == {"item"} and not new.engine.is_sum:
        raise InputError(
            "Conditions, deductions, a cap and a floor need a target on the total. "
            "This question has one on each item: change that in its advanced settings first."
        )
    prompt = question.prompt if change.prompt is None else change.prompt
    reworded = prompt.split() != question.prompt.split() or wording_differs(old, new)
    unclear = reworded or levels_were_guessed(change.items or (), old)
    affected = [empty_batch(question), *unreleased_batches(session, question.id)]
    asks = unclear and change.old_grades is None and any(has_grades(session, b) for b in affected)
    return Revision(new, prompt, (new, prompt) != (old, question.prompt), asks)


def revise(session: Session, user: User, question: Question, revision: Revision) -> None:
    """Saves made from the old version are stopped. The caller holds the question's lock."""
    if revision.needs_old_grades:
        raise WordingChangedError(
            "The wording or the levels have changed since answers were graded. "
            "Say whether those grades still hold: set old_grades to keep, retire or regrade."
        )
    if not revision.is_new:
        return
    question.prompt = revision.prompt
    add_version(session, user, question, revision.rubric)
    for batch in unreleased_batches(session, question.id):
        batch.revised_at = now()
        tasks.outdate(session, batch)


def add_version(session: Session, user: User, question: Question, rubric: StoredRubric) -> None:
    question.rubric_version += 1
    session.add(
        RubricVersion(
            question_id=question.id,
            version=question.rubric_version,
            rubric=rubric,
            prompt=question.prompt,
            author_id=user.id,
        )
    )
