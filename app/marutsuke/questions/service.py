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
from marutsuke.errors import ForbiddenError
from marutsuke.exams.batches import unreleased_batches
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import Question, lock_question, rubric_of
from marutsuke.questions.revisions import add_version, propose, revise
from marutsuke.questions.rubric_edits import build_rubric
from marutsuke.questions.schemas import (
    ItemOut,
    QuestionChange,
    QuestionIn,
    QuestionOut,
    ScorerIn,
    policy_fields,
)
from marutsuke.review import teams

_OF_RUBRIC = ("max_points", "cap", "rules", "floor", "aspects")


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
    rubric = build_rubric(body)
    question = Question(
        **body.model_dump(include={"course_id", "title", "prompt", "language"}),
        reference_answers=body.reference_answers,
        rubric_version=0,
        policy=policies.changed(Policy(), body, rubric),
        scorer=scorer_choice(user, body.scorer),
    )
    session.add(question)
    session.flush()
    add_version(session, user, question, rubric)
    return question


def change_question(
    session: Session, user: User, question: Question, change: QuestionChange
) -> None:
    lock_question(session, question.id)
    revision = propose(session, question, change)
    learnt_from = _model_inputs(session, question)
    for name in ("title", "language", "reference_answers"):
        if (value := getattr(change, name)) is not None:
            setattr(question, name, value)
    if change.scorer is not None:
        question.scorer = scorer_choice(user, change.scorer, question.scorer)
    revise(session, user, question, revision)
    question.policy = policies.changed(question.policy, change, revision.rubric)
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


def _model_inputs(session: Session, question: Question) -> object:
    """All that a model depends on, besides answers and grades."""
    rubric = rubric_of(session, question)
    return (question.language, question.prompt, question.scorer, rubric.engine, rubric.signature)
