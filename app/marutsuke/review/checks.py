"""Check answers: texts with a known score, which reviewers get as if they were students'."""

import secrets
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import now
from marutsuke.errors import InputError, TooLargeError
from marutsuke.exams.models import Answer, Batch, Unit
from marutsuke.exams.units import units_for
from marutsuke.questions.models import Question, lock_question, rubric_of
from marutsuke.questions.rubrics import Decisions, Marks
from marutsuke.review import grades
from marutsuke.review.models import HOLD, CheckAnswer, Grade, Task

MOST_CHECKS = 200
_MOST_CANDIDATES = 20


class Answered(NamedTuple):
    unit_id: int
    known: Decisions
    given: Decisions | None
    """None if the reviewer passed it to the lead."""
    note: str


def add(
    session: Session, question: Question, text: str, scores: Mapping[str, float]
) -> CheckAnswer:
    """Sending a text again changes its score."""
    lock_question(session, question.id)
    rubric = rubric_of(session, question)
    decisions = grades.decide(rubric, scores, rubric.items)
    (unit_id,) = units_for(session, question, [text])
    if unit_id is None:
        raise InputError("A check answer cannot be blank.")
    known = {each.unit_id: each for each in checks_of(session, question)}
    if unit_id not in known and len(known) >= MOST_CHECKS:
        raise TooLargeError("A question can have {count} check answers at most.", count=MOST_CHECKS)
    check = known.get(unit_id) or CheckAnswer(question_id=question.id, unit_id=unit_id)
    check.answer_id = session.scalar(select(func.min(Answer.id)).filter_by(unit_id=unit_id))
    check.decisions, check.era = decisions, question.era
    session.add(check)
    session.flush()
    return check


def checks_of(session: Session, question: Question) -> Sequence[CheckAnswer]:
    query = select(CheckAnswer).filter_by(question_id=question.id)
    return session.scalars(query.order_by(CheckAnswer.id)).all()


def usable(session: Session, question: Question) -> list[CheckAnswer]:
    """Those whose score still holds. Retiring the question's grades retires it too."""
    rubric = rubric_of(session, question)
    return [
        each
        for each in checks_of(session, question)
        if each.era == question.era and rubric.mark(each.decisions, None).complete
    ]


def answered_by(session: Session, question: Question, user_id: int) -> list[Answered]:
    """A reviewer's word on each usable check answer, in the order in which they got them."""
    known = {each.id: each for each in usable(session, question)}
    rows = session.execute(
        select(Task.check_id, Grade.decisions, Task.note)
        .outerjoin(Grade, Grade.id == Task.grade_id)
        .where(Task.check_id.in_(known), Task.claimed_by == user_id)
        .where((Grade.era == question.era) | Task.for_lead)
        .order_by(Task.id)
    )
    answered: dict[int, Answered] = {}
    for check_id, given, note in rows:
        check = known[check_id or 0]
        answered.setdefault(check.id, Answered(check.unit_id, check.decisions, given, note))
    return list(answered.values())


def issue(session: Session, user: User, batch: Batch, count: int) -> list[int]:
    """Tasks, already held, for up to `count` check answers that the reviewer has never seen."""
    question = batch.question
    theirs = (Task.claimed_by == user.id) & ((Task.state == "open") | Task.for_lead)
    seen = exists().where(Task.check_id == CheckAnswer.id, theirs) | exists().where(
        Grade.unit_id == CheckAnswer.unit_id, Grade.grader_id == user.id, Grade.era == question.era
    )
    unseen = set(
        session.scalars(select(CheckAnswer.id).filter_by(question_id=question.id).where(~seen))
    )
    fresh = [each for each in usable(session, question) if each.id in unseen] if unseen else []
    tasks = [
        Task(
            batch_id=batch.id,
            unit_id=check.unit_id,
            size=max(_size(session, batch, check), 1),
            spared=[],
            selection="check",
            position=0,
            blind=True,
            check_id=check.id,
            claimed_by=user.id,
            claimed_until=now() + HOLD,
        )
        for check in secrets.SystemRandom().sample(fresh, min(count, len(fresh)))
    ]
    session.add_all(tasks)
    session.flush()
    return [task.id for task in tasks]


def _size(session: Session, batch: Batch, check: CheckAnswer) -> int:
    same = select(func.count(Answer.id)).filter_by(unit_id=check.unit_id, batch_id=batch.id)
    return session.scalars(same).one()


def candidates(session: Session, question: Question, teacher: User) -> list[tuple[str, Marks]]:
    """The teacher's latest marks that could serve as check answers."""
    rubric = rubric_of(session, question)
    rows = session.execute(
        select(Unit.text, Grade.decisions)
        .join_from(Grade, Unit)
        .where(Grade.question_id == question.id, Grade.grader_id == teacher.id, Grade.shared)
        .where(Grade.era == question.era, ~exists().where(CheckAnswer.unit_id == Unit.id))
        .order_by(Grade.id.desc())
        .limit(_MOST_CANDIDATES)
    )
    latest: dict[str, Marks] = {}
    for text, decisions in rows:
        latest.setdefault(text, rubric.mark(decisions, text))
    return [(text, marks) for text, marks in latest.items() if marks.complete and not marks.zeroed]
