"""The queue: keeping its tasks in step with the plan, and grading them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import exists, insert, select, update
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import find, not_found
from marutsuke.engine.snapshot import Selection
from marutsuke.errors import ConflictError
from marutsuke.exams.models import Answer, Batch
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.review import grades
from marutsuke.review.gradebook import counts_for, last_grade_id
from marutsuke.review.grades import NewGrade
from marutsuke.review.models import Grade, Task
from marutsuke.review.schemas import GradeIn


class StaleTaskError(ConflictError):
    """The rubric has changed. The same task can be saved again once it has been seen afresh."""


@dataclass(frozen=True)
class Offer:
    unit_id: int
    size: int
    spared: list[str]
    selection: Selection


def offer(session: Session, batch: Batch, offers: Sequence[Offer]) -> None:
    """Make these the batch's open tasks, in this order. A claimed task stays as it is."""
    query = select(Task).filter_by(batch_id=batch.id, state="open").with_for_update()
    existing = {task.unit_id: task for task in session.scalars(query)}
    new = []
    position = 0
    for each in offers:
        task = existing.get(each.unit_id)
        if task and (task.holder or (task.spared, task.selection) == (each.spared, each.selection)):
            # Moving only what is out of order spares a long queue from being rewritten each time.
            position = task.position = max(task.position, position + 1)
            task.size = each.size
            del existing[each.unit_id]
        else:
            position += 1
            new.append(vars(each) | {"batch_id": batch.id, "position": position})
    for task in existing.values():
        if task.claimed_by is None:
            session.delete(task)
        elif not task.holder:
            task.state, task.claimed_until = "withdrawn", None
    if new:
        session.execute(insert(Task), new)


def outdate(session: Session, batch: Batch) -> None:
    """Stop the saves that are made from what graders have on their screens now."""
    session.execute(update(Task).filter_by(batch_id=batch.id).values(version=Task.version + 1))


def grade_task(session: Session, user: User, batch: Batch, task_id: int, body: GradeIn) -> Task:
    """Grade a task, or change one's own grade on it. Repeating a save changes nothing."""
    lock_question(session, batch.question_id)
    task = session.scalar(select(Task).filter_by(id=task_id).with_for_update())
    if task is None:
        raise not_found()
    if _repeats_last_save(session, user, batch, task, body):
        return task
    _check_gradable(user, batch, task, body.version)
    rubric = rubric_of(session, batch.question)
    decisions = grades.decide(rubric, body.scores, task.asked(rubric))
    answer_id = _answer_shown(session, batch, task)
    grade = NewGrade(task.unit_id, answer_id, decisions, comment=body.comment)
    grades.record(session, user, batch, task.selection, [grade])
    task.state, task.grade_id = "done", last_grade_id(session, batch.question_id)
    task.claimed_by, task.claimed_until = user.id, None
    task.version += 1
    return task


def _repeats_last_save(
    session: Session, user: User, batch: Batch, task: Task, body: GradeIn
) -> bool:
    """A client that never heard the reply sends the same grade again."""
    if task.grade_id is None or body.version != task.version - 1:
        return False
    saved = find(session, Grade, task.grade_id)
    if (saved.grader_id, saved.rubric_version) != (user.id, batch.question.rubric_version):
        return False
    scores = rubric_of(session, batch.question).scores(saved.decisions)
    return (scores, saved.comment) == (body.scores, body.comment)


def _check_gradable(user: User, batch: Batch, task: Task, version: int) -> None:
    if batch.released:
        raise ConflictError("This batch has been released. Change the grade in its results.")
    if task.state == "superseded" or (task.state == "done" and task.claimed_by != user.id):
        raise ConflictError("Someone else has graded this answer.")
    if task.holder not in (None, user.id):
        raise ConflictError("Someone else is grading this answer.")
    if version != task.version:
        raise StaleTaskError(
            "The rubric or the grade changed while this answer was open. Check it and save again."
        )


def _answer_shown(session: Session, batch: Batch, task: Task) -> int | None:
    """The answer that counts as graded by a person; the unit's others are its duplicates."""
    has_own_grade = exists().where(Grade.answer_id == Answer.id, ~Grade.shared, counts_for(batch))
    query = select(Answer.id).filter_by(unit_id=task.unit_id, batch_id=batch.id)
    return session.scalar(query.order_by(Answer.withdrawn, has_own_grade, Answer.id).limit(1))
