"""Grading away from the screen. Each row of the workbook is saved as a grade on its task."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import find, now
from marutsuke.errors import ConflictError, InputError, TooLargeError, UserError
from marutsuke.exams.models import Batch, Unit
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.review import saves
from marutsuke.review.models import HOLD, PLANNED, Grade, Task
from marutsuke.review.schemas import MOST_CLAIMED, GradeIn
from marutsuke.sheets.scores import read_points
from marutsuke.transfers.task_sheet import FilledRow, read_sheet


class RubricChangedError(ConflictError):
    """The grader has to say that the file's scores still hold."""


@dataclass
class Outcome:
    saved: int = 0
    unchanged: int = 0
    unfilled: int = 0
    refused: list[tuple[int, UserError]] = field(default_factory=list)
    """Each with its row's number."""


def held_offline(session: Session, user: User, batch: Batch) -> Sequence[Task]:
    held = select(Task).filter_by(batch_id=batch.id, state="open", claimed_by=user.id)
    offline = held.where(Task.claimed_until > now() + HOLD)
    return session.scalars(offline.order_by(Task.position).limit(MOST_CLAIMED)).all()


def import_grades(
    session: Session, user: User, batch: Batch, data: bytes, *, rubric_checked: bool
) -> Outcome:
    """Save the rows that can be saved. The same file can be sent again once the rest are mended."""
    rubric = rubric_of(session, batch.question)
    rows = read_sheet(data, rubric)
    if len(rows) > MOST_CLAIMED:
        raise TooLargeError("Import {count} rows at most at a time.", count=MOST_CLAIMED)
    lock_question(session, batch.question_id)
    if batch.released:
        raise ConflictError("This batch has been released. Change the grade in its results.")
    version = batch.question.rubric_version
    if not rubric_checked and any(row.rubric_version != version for row in rows):
        raise RubricChangedError(
            "The rubric has changed since this file was made, so nothing was saved. "
            "Check your scores against the new one, and say so when you import again."
        )
    rubric = rubric_of(session, batch.question)
    _check_texts(session, batch, rows)
    deductions = {item.key for item in rubric.items if item.deduction}
    outcome = Outcome()
    for row in rows:
        try:
            if row.cells.keys() <= deductions:
                outcome.unfilled += 1
            elif _save(session, user, batch, rubric, row):
                outcome.saved += 1
            else:
                outcome.unchanged += 1
        except (ConflictError, InputError) as error:
            outcome.refused.append((row.number, error))
    return outcome


def _check_texts(session: Session, batch: Batch, rows: Sequence[FilledRow]) -> None:
    """Sorting only some columns parts answers from their codes, and gives out others' scores."""
    named = Task.id.in_([row.task_id for row in rows])
    found = select(Task.id, Unit.text).join(Unit).where(Task.batch_id == batch.id, named)
    texts = {task_id: "".join(text.split()) for task_id, text in session.execute(found)}
    known, shown = set(texts.values()), ["".join(row.text.split()) for row in rows]
    if known.isdisjoint(shown):
        raise InputError("None of this file's answers belongs to this batch.")
    for row, text in zip(rows, shown, strict=True):
        if text in known and texts.get(row.task_id, text) != text:
            raise InputError(
                "Row {row} holds another row's answer, so nothing was saved. "
                "Was only part of the sheet sorted?",
                row=row.number,
            )


def _save(session: Session, user: User, batch: Batch, rubric: StoredRubric, row: FilledRow) -> bool:
    """False if the task has this very grade already."""
    task = session.get(Task, row.task_id)
    if task is None or task.batch_id != batch.id or task.selection not in PLANNED:
        raise ConflictError("This answer no longer needs a grade.")
    if task.selection == "audit" or task.for_lead:
        raise ConflictError("This answer has to be graded on the screen.")
    scores = _scores(row, rubric)
    if task.state == "done" and task.claimed_by == user.id:
        saved = find(session, Grade, task.grade_id or 0)
        if (saved.decisions, saved.comment) == (rubric.decide(scores), row.comment):
            return False
    try:
        body = GradeIn(scores=scores, version=task.version, comment=row.comment)
    except ValidationError:
        raise InputError("The comment is too long.") from None
    saves.grade_task(session, user, batch, task.id, body)
    return True


def _scores(row: FilledRow, rubric: StoredRubric) -> dict[str, float]:
    scores = {}
    for item in rubric.items:
        levels = [level.points for level in item.levels]
        if (
            item.key in row.cells
            and (points := read_points(row.cells[item.key], levels)) is not None
        ):
            scores[item.key] = points
    return scores
