"""The qualifying round: a new reviewer's first answers are check answers."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import bindparam, exists, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.errors import ConflictError
from marutsuke.questions.models import Question, rubric_of
from marutsuke.questions.rubrics import Decisions, StoredRubric
from marutsuke.review import checks, teams
from marutsuke.review.models import Grade

_HAS_MARKED = select(
    exists().where(
        Grade.question_id == bindparam("question"),
        Grade.grader_id == bindparam("user"),
        Grade.selection != "check",
    )
)


class NotQualifiedError(ConflictError):
    """A teacher has to admit this reviewer before they mark students' answers."""


@dataclass(frozen=True)
class Round:
    state: Literal["qualified", "qualifying", "stopped"]
    left: int = 0


def round_of(session: Session, user: User, question: Question) -> Round:
    """Whoever has marked the question before is not new to it."""
    marking = question.marking
    if (
        not marking.qualifying_answers
        or user.id in marking.admitted
        or session.scalar(_HAS_MARKED, {"question": question.id, "user": user.id})
        or teams.leads(session, user, question)
    ):
        return Round("qualified")
    size = min(marking.qualifying_answers, len(checks.usable(session, question)))
    answered = checks.answered_by(session, question, user.id)[:size]
    if len(answered) < size:
        return Round("qualifying", size - len(answered))
    rubric = rubric_of(session, question)
    matches = sum(_same_total(rubric, each.known, each.given) for each in answered)
    return Round("qualified" if matches >= marking.qualifying_share * size - 1e-9 else "stopped")


def is_qualified(session: Session, user: User, question: Question) -> bool:
    return round_of(session, user, question).state == "qualified"


def not_qualified() -> NotQualifiedError:
    return NotQualifiedError(
        "Your first marks differed too often from the teacher's. "
        "Ask them to go through those with you, and then to let you continue."
    )


def _same_total(rubric: StoredRubric, known: Decisions, given: Decisions | None) -> bool:
    return given is not None and rubric.mark(known, None).total == rubric.mark(given, None).total
