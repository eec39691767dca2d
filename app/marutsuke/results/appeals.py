"""Appeals against released marks: who may see them, and who decides."""

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from marutsuke.accounts.courses import members, open_course, role_in
from marutsuke.accounts.models import Course, CourseRole, User
from marutsuke.db import find, not_found, now
from marutsuke.errors import ConflictError, ForbiddenError, InputError
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.results import Result, results_for
from marutsuke.questions.models import Question, lock_question
from marutsuke.results import corrections, related
from marutsuke.results.appeal_schemas import DecisionIn, Referral
from marutsuke.results.history import grades_on
from marutsuke.results.models import Appeal
from marutsuke.results.schemas import CorrectionIn


def appeals_in(session: Session, user: User, course_id: int) -> Select[Appeal]:
    """A teacher sees them all; a reviewer only those referred to them, while they are theirs."""
    open_course(session, user, course_id, "reviewer")
    query = select(Appeal).join(Appeal.batch).join(Question).where(Question.course_id == course_id)
    if role_in(session, user, course_id) == "teacher":
        return query
    theirs = (Appeal.status == "open") | (Appeal.decided_by == user.id)
    return query.where(Appeal.referred_to == user.id, theirs, Batch.released_rubric.is_not(None))


def count_open(session: Session, user: User, course_id: int) -> int:
    waiting = appeals_in(session, user, course_id).where(Appeal.status == "open")
    return session.scalars(select(func.count()).select_from(waiting.subquery())).one()


def open_appeal(session: Session, user: User, appeal_id: int, needs: CourseRole) -> Appeal:
    course_id = find(session, Appeal, appeal_id).batch.question.course_id
    open_course(session, user, course_id, needs)
    appeal = session.scalar(appeals_in(session, user, course_id).where(Appeal.id == appeal_id))
    if appeal is None:
        raise not_found()
    return appeal


def lodge(session: Session, user: User, batch: Batch, answer: Answer, grounds: str) -> Appeal:
    lock_question(session, batch.question_id)
    if not grounds.strip():
        raise InputError("Say what the student objects to.")
    if not batch.released:
        raise ConflictError("Only a released mark can be appealed. Until then, change the grade.")
    if answer.withdrawn:
        raise ConflictError("This answer was withdrawn, so it has no mark to appeal.")
    if corrections.open_appeal_on(session, answer):
        raise ConflictError("This answer already has an open appeal.")
    (result,) = results_for(session, batch, answer_ids=[answer.id])
    appeal = Appeal(
        answer_id=answer.id,
        batch_id=batch.id,
        grounds=grounds,
        opened_by=user.id,
        total=result.total,
        scores=result.scores,
        source=result.source,
        grader_id=result.grader_id,
    )
    session.add(appeal)
    session.flush()
    return appeal


def deciders(session: Session, appeal: Appeal) -> list[User]:
    """The course's members, without those who graded this answer unless nobody else is left."""
    course = find(session, Course, appeal.batch.question.course_id)
    active = [member for member, _ in members(session, course) if member.active]
    graders = _graders(session, appeal)
    others = [member for member in active if member.id != appeal.grader_id]
    return [member for member in others if member.id not in graders] or others or active


def may_decide(session: Session, user: User, appeal: Appeal) -> bool:
    """An administrator need not be a member."""
    return user.id not in _graders(session, appeal) or user in deciders(session, appeal)


def refer(session: Session, appeal: Appeal, body: Referral) -> None:
    _lock_open(session, appeal)
    if body.referred_to not in (None, *(member.id for member in deciders(session, appeal))):
        raise InputError("Refer it to a member of the course who did not give this mark.")
    appeal.referred_to, appeal.note = body.referred_to, body.note


def decide(session: Session, user: User, appeal: Appeal, body: DecisionIn) -> None:
    upheld = body.outcome == "upheld"
    # Before the lock, which the question's other graders would wait for.
    similar = related.similar_units(session, appeal) if upheld else []
    _lock_open(session, appeal)
    if body.outcome == "withdrawn":
        open_course(session, user, appeal.batch.question.course_id, "teacher")
    else:
        _check_ruling(session, user, appeal, body)
    if upheld:
        appeal.new_total, appeal.similar_units = _uphold(session, user, appeal, body), similar
    appeal.status, appeal.reply = body.outcome, body.reply
    appeal.decided_by, appeal.decided_at = user.id, now()


def result_of(session: Session, appeal: Appeal) -> Result:
    """The answer's result now."""
    return results_for(session, appeal.batch, answer_ids=[appeal.answer_id])[0]


def _graders(session: Session, appeal: Appeal) -> set[int | None]:
    grades = grades_on(session, appeal.batch, appeal.answer)
    return {appeal.grader_id, *(g.grader_id for g in grades if g.created_at < appeal.opened_at)}


def _lock_open(session: Session, appeal: Appeal) -> None:
    lock_question(session, appeal.batch.question_id)
    if appeal.status != "open":
        raise ConflictError("This appeal has already been closed.")


def _check_ruling(session: Session, user: User, appeal: Appeal, body: DecisionIn) -> None:
    if not appeal.batch.released:
        raise ConflictError("The batch has been reopened. Release it again to decide this appeal.")
    if not may_decide(session, user, appeal):
        raise ForbiddenError(
            "You marked this answer, so someone else must decide: {names}.",
            names=", ".join(member.label for member in deciders(session, appeal)),
        )
    if not body.reply.strip():
        raise InputError("Write a reply to the student.")


def _uphold(session: Session, user: User, appeal: Appeal, body: DecisionIn) -> float | None:
    """Give this one answer its new mark, and return the total."""
    before = result_of(session, appeal)
    change = CorrectionIn(
        scores=body.scores or {},
        revision=before.revision if body.revision is None else body.revision,
        identical=False,
        waive_rules=body.waive_rules,
    )
    corrections.regrade(session, user, appeal.batch, appeal.answer, change)
    after = result_of(session, appeal)
    unchanged = (after.total, after.scores) == (appeal.total, appeal.scores)
    if unchanged or (after.total or 0) < max(appeal.total or 0, before.total or 0):
        raise InputError("To uphold an appeal, change the mark without lowering it. Or reject it.")
    return after.total
