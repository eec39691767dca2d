"""Creating and changing questions, and passing each change on to their open batches."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.courses import open_course
from marutsuke.accounts.models import CourseRole, User
from marutsuke.calibration import policies
from marutsuke.db import find, now
from marutsuke.engine.presets import NO_ENCODER, PRESETS
from marutsuke.engine.scoring import CONFIDENCES, ScorerChoice, ScorerName
from marutsuke.engine.snapshot import Policy
from marutsuke.errors import ConflictError, ForbiddenError
from marutsuke.exams.batches import empty_batch, unreleased_batches
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import Question, RubricVersion, lock_question, rubric_of
from marutsuke.questions.rubric_edits import build_rubric, levels_were_guessed, wording_differs
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.questions.schemas import (
    ItemOut,
    QuestionChange,
    QuestionIn,
    QuestionOut,
    ScorerIn,
    policy_fields,
)
from marutsuke.review import tasks, teams
from marutsuke.review.gradebook import has_grades

_OF_RUBRIC = ("max_points", "cap", "rules", "floor", "aspects")


class WordingChangedError(ConflictError):
    """The teacher has to say whether the grades given under the old wording still hold."""


def open_question(session: Session, user: User, question_id: int, needs: CourseRole) -> Question:
    question = find(session, Question, question_id)
    open_course(session, user, question.course_id, needs)
    teams.check_on_team(session, user, question)
    return question


def questions_in(session: Session, course_id: int) -> Sequence[Question]:
    query = select(Question).filter_by(course_id=course_id).order_by(Question.id)
    return session.scalars(query).all()


def questions_for(session: Session, user: User, course_id: int) -> list[Question]:
    """A reviewer sees only the questions that they may mark."""
    return [q for q in questions_in(session, course_id) if teams.is_on_team(session, user, q)]


def create_question(session: Session, user: User, body: QuestionIn) -> Question:
    open_course(session, user, body.course_id, "teacher")
    rubric = build_rubric(body, StoredRubric(()), version=1)
    question = Question(
        **body.model_dump(include={"course_id", "title", "prompt", "language"}),
        reference_answers=body.reference_answers,
        rubric_version=0,
        policy=policies.changed(Policy(), body, rubric),
        scorer=scorer_choice(user, body.scorer),
    )
    session.add(question)
    session.flush()
    _add_version(session, user, question, rubric)
    return question


def change_question(
    session: Session, user: User, question: Question, change: QuestionChange
) -> None:
    lock_question(session, question.id)
    if change.rubric_version not in (None, question.rubric_version):
        raise ConflictError("Someone else has changed this rubric. Reload it before you save.")
    learnt_from = _model_inputs(session, question)
    for name in ("title", "language", "reference_answers"):
        if (value := getattr(change, name)) is not None:
            setattr(question, name, value)
    if change.scorer is not None:
        question.scorer = scorer_choice(user, change.scorer, question.scorer)
    rubric = _revise(session, user, question, change)
    question.policy = policies.changed(question.policy, change, rubric)
    if change.old_grades in ("retire", "regrade"):
        question.era += 1
    if change.old_grades == "regrade":
        for batch in unreleased_batches(session, question.id):
            batch.era, batch.revised_at = question.era, now()
    if change.old_grades == "regrade" or _model_inputs(session, question) != learnt_from:
        question.generation += 1
        jobs.cancel_training(session, question.id)
    for batch in unreleased_batches(session, question.id):
        policies.follow_question(session, batch, change)


def scorer_choice(
    user: User, scorer: ScorerIn | ScorerName, current: ScorerChoice | None = None
) -> ScorerChoice:
    if isinstance(scorer, str):
        return ScorerChoice(scorer)
    choice = ScorerChoice(**scorer.model_dump())
    # Any other name would make the server download what it is told to, or read its own folders.
    allowed = (None, NO_ENCODER, current and current.encoder, *(preset.name for preset in PRESETS))
    if choice.encoder not in allowed and user.role != "admin":
        raise ForbiddenError("Only an administrator can choose a model that is not a preset.")
    return (
        replace(choice, confidence=None)
        if choice.confidence == CONFIDENCES[choice.name][0]
        else choice
    )


def describe(session: Session, question: Question) -> QuestionOut:
    rubric = rubric_of(session, question)
    stored = {name: getattr(question, name, None) for name in QuestionOut.model_fields}
    return QuestionOut.model_validate(
        stored
        | policy_fields(question.policy)
        | {"items": [ItemOut.model_validate(item) for item in rubric.items]}
        | {name: getattr(rubric, name) for name in _OF_RUBRIC}
    )


def _revise(
    session: Session, user: User, question: Question, change: QuestionChange
) -> StoredRubric:
    """Apply a new prompt or rubric. Saves made from the old one are stopped."""
    old = rubric_of(session, question)
    new = build_rubric(change, old, question.rubric_version + 1)
    prompt = question.prompt if change.prompt is None else change.prompt
    if (new, prompt) == (old, question.prompt):
        return old
    reworded = prompt.split() != question.prompt.split() or wording_differs(old, new)
    unclear = reworded or levels_were_guessed(change.items or (), old)
    affected = [empty_batch(question), *unreleased_batches(session, question.id)]
    if unclear and change.old_grades is None and any(has_grades(session, b) for b in affected):
        raise WordingChangedError(
            "The wording or the levels have changed since answers were graded. "
            "Say whether those grades still hold: set old_grades to keep, retire or regrade."
        )
    question.prompt = prompt
    _add_version(session, user, question, new)
    for batch in unreleased_batches(session, question.id):
        batch.revised_at = now()
        tasks.outdate(session, batch)
    return new


def _add_version(session: Session, user: User, question: Question, rubric: StoredRubric) -> None:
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


def _model_inputs(session: Session, question: Question) -> object:
    """All that a model depends on, besides answers and grades."""
    rubric = rubric_of(session, question)
    return (question.language, question.prompt, question.scorer, rubric.engine, rubric.signature)
