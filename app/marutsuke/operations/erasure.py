"""Deleting a course, or everything about one student, for good."""

import shutil
from collections.abc import Iterable

from sqlalchemy import ColumnElement, Table, delete, exists, or_, select, update
from sqlalchemy.orm import Session

from marutsuke.accounts.models import Course
from marutsuke.calibration.models import Freeze, Prediction
from marutsuke.db import Base, now
from marutsuke.errors import ConflictError, InputError, NotFoundError
from marutsuke.exams.batches import batches_of
from marutsuke.exams.intake_models import EarlierText
from marutsuke.exams.models import Answer, Batch, Unit
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import Question, lock_question
from marutsuke.questions.service import questions_in
from marutsuke.review.models import Grade, Task
from marutsuke.settings import Settings

ERASED = "[erased]"


def delete_course(session: Session, settings: Settings, course: Course, name: str) -> None:
    if name != course.name:
        raise InputError(
            "To delete this course, give its name exactly: “{name}”.", name=course.name
        )
    question_ids = _lock_all(session, course)
    _delete_with_dependants(session, Course, Course.id == course.id)
    _remove_files(settings, question_ids)


def erase_student(session: Session, settings: Settings, course: Course, external_id: str) -> int:
    """Returns how many answers went. Other students' marks stay as they are."""
    _lock_all(session, course)
    in_course = select(Batch.id).join(Question).where(Question.course_id == course.id)
    theirs = select(Answer.id, Answer.unit_id, Batch.question_id).join(Batch)
    rows = session.execute(
        theirs.where(Answer.external_id == external_id, Batch.id.in_(in_course))
    ).all()
    if not rows:
        raise NotFoundError("This course has no student with the id “{id}”.", id=external_id)
    answer_ids = [row.id for row in rows]
    _require_no_audit(session, answer_ids)
    earlier = select(EarlierText.unit_id).where(EarlierText.answer_id.in_(answer_ids))
    unit_ids = {*(row.unit_id for row in rows), *session.scalars(earlier)} - {None}

    # A grade on their text may be the mark of an identical answer too, or an audit's evidence.
    on_them = update(Grade).where(Grade.answer_id.in_(answer_ids), Grade.shared)
    session.execute(on_them.where(Grade.selection.in_(["correction", "appeal"])).values(comment=""))
    session.execute(on_them.values(answer_id=None))
    session.execute(delete(Answer).where(Answer.id.in_(answer_ids)))
    _erase_unshared_texts(session, Unit.id.in_(unit_ids))

    question_ids = {row.question_id for row in rows}
    for question_id in question_ids:
        session.get_one(Question, question_id).generation += 1  # Its models learnt from them.
        jobs.cancel_models(session, question_id)
        for batch in batches_of(session, question_id):
            batch.revised_at = now()
            jobs.request_plan(session, question_id, batch.id)
    _remove_files(settings, question_ids)
    return len(rows)


def _require_no_audit(session: Session, answer_ids: list[int]) -> None:
    """It could yet draw their answer, and with fewer answers it may need more draws."""
    theirs = select(Batch).join(Answer).where(Answer.id.in_(answer_ids))
    frozen = exists().where(Prediction.freeze_id == Freeze.id, Freeze.batch_id == Batch.id)
    if batch := session.scalar(theirs.where(Batch.released_rubric.is_(None), frozen).limit(1)):
        raise ConflictError(
            "The model's scores in “{title}” rest on this student's answer. "
            "Release or delete that exam first.",
            title=batch.exam.title,
        )


def _erase_unshared_texts(session: Session, among: ColumnElement[bool]) -> None:
    """An audit's proof needs every unit that it froze, so such a one stays, without its text."""
    written = exists().where(Answer.unit_id == Unit.id)
    once_written = exists().where(EarlierText.unit_id == Unit.id)
    frozen = exists().where(Prediction.unit_id == Unit.id)
    alone = select(Unit).where(among, ~written, ~once_written)
    for unit in session.scalars(alone.where(frozen)).all():
        unit.text, unit.digest = ERASED, f"{ERASED} {unit.id}"
        session.execute(update(Grade).filter_by(unit_id=unit.id).values(comment=""))
        session.execute(update(Task).filter_by(unit_id=unit.id).values(note=""))
    unneeded = [unit.id for unit in session.scalars(alone.where(~frozen))]
    _delete_with_dependants(session, Unit, Unit.id.in_(unneeded))


def _delete_with_dependants(
    session: Session, model: type[Base], which: ColumnElement[bool]
) -> None:
    """Follows the foreign keys, so that no table is forgotten when one is added."""
    doomed: dict[Table, ColumnElement[bool]] = {Base.metadata.tables[model.__tablename__]: which}
    for table in Base.metadata.sorted_tables:
        if links := [
            key.parent.in_(select(key.column).where(doomed[key.column.table]))
            for key in table.foreign_keys
            if key.column.table in doomed and key.ondelete != "SET NULL"
        ]:
            doomed[table] = or_(*links)
    for table, condition in reversed(doomed.items()):
        session.execute(delete(table).where(condition))


def _lock_all(session: Session, course: Course) -> list[int]:
    question_ids = sorted(question.id for question in questions_in(session, course.id))
    for question_id in question_ids:
        lock_question(session, question_id)
    return question_ids


def _remove_files(settings: Settings, question_ids: Iterable[int]) -> None:
    """Before the commit, since these can be made again, whereas afterwards they could be left."""
    shutil.rmtree(settings.shared_embeddings, ignore_errors=True)
    for question_id in question_ids:
        for kind in ("models", "vectors"):
            shutil.rmtree(settings.question_folder(kind, question_id), ignore_errors=True)
