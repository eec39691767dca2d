"""Grading a task.

All of a question's graders take turns at its lock, so a save reads what it needs in one statement.
"""

from typing import NamedTuple

from sqlalchemy import bindparam, exists, select
from sqlalchemy.orm import Session, aliased, joinedload, load_only

from marutsuke.accounts.models import User
from marutsuke.db import find, not_found
from marutsuke.errors import ConflictError, InputError
from marutsuke.exams.models import Answer, Batch, Unit
from marutsuke.questions.models import Question, lock_question, rubric_of
from marutsuke.review import grades, opinions, qualifying, teams
from marutsuke.review.grades import NewGrade
from marutsuke.review.models import OPINIONS, PLANNED, Grade, GradeSelection, Task
from marutsuke.review.schemas import GradeIn, SavedGrade

FOR_GRADING = (
    load_only(Batch.question_id, Batch.era, Batch.seed, Batch.released_rubric),
    joinedload(Batch.question, innerjoin=True).load_only(
        Question.course_id, Question.era, Question.rubric_version, Question.marking
    ),
)
"""What a claim or a save needs of a batch. Its stored documents would take longer than the rest."""

_HAS_OWN_GRADE = (
    exists()
    .where(
        Grade.answer_id == Answer.id,
        Grade.unit_id == Answer.unit_id,
        Grade.era == Batch.era,
        ~Grade.shared,
    )
    .correlate_except(Grade)
)
# It counts as graded by a person; the unit's other answers are its duplicates.
_ANSWER_SHOWN = (
    select(Answer.id)
    .join(Batch)
    .where(Answer.unit_id == Task.unit_id, Answer.batch_id + 0 == Task.batch_id)
    .order_by(Answer.withdrawn, _HAS_OWN_GRADE, Answer.id)
    .limit(1)
    .correlate(Task)
)
_saved = aliased(Task)
_TASKS_ON_UNIT = (
    select(Task, Batch, Unit.text, _ANSWER_SHOWN.scalar_subquery())
    .join_from(Task, Batch)
    .join_from(Task, Unit)
    .where(Task.unit_id == select(_saved.unit_id).filter_by(id=bindparam("task")).scalar_subquery())
    .options(*FOR_GRADING)
    .with_for_update(of=Task)
)


class _Locked(NamedTuple):
    task: Task
    text: str
    answer_id: int | None
    others: list[Task]
    """The other tasks on its unit."""


class StaleTaskError(ConflictError):
    """The rubric has changed. The same task can be saved again once it has been seen afresh."""


def grade_task(
    session: Session, user: User, batch: Batch, task_id: int, body: GradeIn
) -> SavedGrade:
    """Grade a task, or change one's own grade on it. Repeating a save changes nothing."""
    grader_id, grader = user.id, user.label  # The lock makes the session forget them.
    rubric_of(session, batch.question)  # Read before the others have to wait.
    locked = _lock(session, batch, task_id)
    task, rubric = locked.task, rubric_of(session, batch.question)
    grade: Grade | NewGrade | None = _repeated_save(session, grader_id, batch, task, body)
    if grade is None:
        _check_gradable(grader_id, batch, task, body)
        if task.for_lead or task.check_id or task.claimed_by != grader_id:
            _check_entitled(session, user, batch, task)
        grade = _save(session, grader_id, batch, locked, body)
    marks = rubric.mark(grade.decisions, locked.text)
    return SavedGrade(
        id=task.grade_id or 0,
        scores=marks.scores,
        total=marks.total,
        comment=body.comment,
        selection=None,
        grader=grader,
        rubric_version=batch.question.rubric_version,
        created_at=grade.created_at,
        version=task.version,
    )


def _lock(session: Session, batch: Batch, task_id: int) -> _Locked:
    """The batch and its question are read afresh along with the task."""
    batch_id = batch.id
    lock_question(session, batch.question_id)
    rows = session.execute(_TASKS_ON_UNIT, {"task": task_id}).all()
    for task, _, text, answer_id in rows:
        if (task.id, task.batch_id) == (task_id, batch_id):
            others = [each for each, its, *_ in rows if each is not task and its.era == batch.era]
            return _Locked(task, text, answer_id, others)
    raise not_found()


def _save(
    session: Session, grader_id: int, batch: Batch, locked: _Locked, body: GradeIn
) -> NewGrade:
    task, others = locked.task, locked.others
    rubric = rubric_of(session, batch.question)
    decisions = grades.decide(rubric, body.scores, task.asked(rubric))
    selection: GradeSelection = "group" if body.in_group else task.selection
    stands = selection not in OPINIONS
    answer_id = locked.answer_id if stands else None
    grade = NewGrade(task.unit_id, answer_id, decisions, stands, body.comment, not task.blind)
    grade_id = grades.append(session, grader_id, batch, selection, [grade])
    first = task.grade_id if task.selection in PLANNED else task.first_grade_id
    about_it = [each for each in others if first and each.first_grade_id == first]
    # Going back on a first mark does not call off its second opinion.
    answered = others if selection == "settled" else [t for t in others if t not in about_it]
    grades.supersede(session, batch, selection, [grade], answered)
    task.state, task.grade_id = "done", grade_id
    task.claimed_by, task.claimed_until = grader_id, None
    task.version += 1
    opinions.follow_save(session, batch, task, about_it, grade)
    return grade


def _repeated_save(
    session: Session, grader_id: int, batch: Batch, task: Task, body: GradeIn
) -> Grade | None:
    """A client that never heard the reply sends the same grade again."""
    if task.grade_id is None or body.version != task.version - 1:
        return None
    saved = find(session, Grade, task.grade_id)
    if (saved.grader_id, saved.rubric_version) != (grader_id, batch.question.rubric_version):
        return None
    decisions = rubric_of(session, batch.question).decide(body.scores)
    return saved if (saved.decisions, saved.comment) == (decisions, body.comment) else None


def _check_gradable(grader_id: int, batch: Batch, task: Task, body: GradeIn) -> None:
    if batch.released:
        raise ConflictError("This batch has been released. Change the grade in its results.")
    if task.state == "superseded" or (task.state == "done" and task.claimed_by != grader_id):
        raise ConflictError("Someone else has graded this answer.")
    if task.holder not in (None, grader_id):
        raise ConflictError("Someone else is grading this answer.")
    if body.version != task.version:
        raise StaleTaskError(
            "The rubric or the grade changed while this answer was open. Check it and save again."
        )
    if body.in_group and (task.blind or task.for_lead):
        raise InputError("This answer has to be graded alone.")


def _check_entitled(session: Session, user: User, batch: Batch, task: Task) -> None:
    """For all but the usual case, a task that the queue gave to this grader."""
    if task.for_lead:
        # No 403: a slow marker's screen would take that for a lapsed login, and keep trying.
        if not teams.leads(session, user, batch.question):
            raise ConflictError("This answer has been passed to a teacher.")
        return
    claimed = task.claimed_by == user.id
    state = qualifying.round_of(session, user, batch.question).state
    if state == "stopped":
        raise qualifying.not_qualified()
    if not claimed and (state == "qualifying" or task.selection not in PLANNED):
        raise ConflictError("This answer was not given to you. Claim one to grade.")
