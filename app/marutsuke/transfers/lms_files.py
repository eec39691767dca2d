"""The marks of a batch or an exam, in the files that an LMS imports."""

from collections.abc import Sequence
from itertools import compress

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from marutsuke.errors import ConflictError
from marutsuke.exams.gradebook import ExamGradebook, StudentRow
from marutsuke.exams.models import Answer, Batch
from marutsuke.sheets.gradebooks import StudentTotal, canvas_gradebook, moodle_gradebook
from marutsuke.sheets.worksheet import WorksheetRow, fill_worksheet
from marutsuke.transfers.models import Origin
from marutsuke.transfers.remarks import remarks
from marutsuke.web.language import Translate


def for_moodle(session: Session, book: ExamGradebook, title: str) -> bytes:
    return moodle_gradebook(title, _totals(session, book))


def for_canvas(session: Session, book: ExamGradebook, title: str) -> bytes:
    return canvas_gradebook(title, _full_marks(book), _totals(session, book))


def has_worksheet(session: Session, batches: Sequence[Batch]) -> bool:
    query = select(Origin.id).join(Answer).where(_is_in(batches), Origin.worksheet.is_not(None))
    return session.scalar(query.limit(1)) is not None


def for_worksheet(session: Session, book: ExamGradebook, _: Translate) -> bytes:
    query = select(Answer.external_id, Origin.worksheet).where(Origin.worksheet.is_not(None))
    kept = dict(session.execute(query.join(Origin).where(_is_in(book.batches))).all())
    if not kept:
        raise ConflictError(
            "These answers did not come from a Moodle grading worksheet. "
            "Export them for Moodle's gradebook instead."
        )
    full_marks = _full_marks(book)

    def row(student: StudentRow, headers: list[str], cells: list[str]) -> WorksheetRow:
        share = None if student.total is None else student.total / full_marks
        return WorksheetRow(headers, cells, share, remarks(book, student, _))

    own = ((student, kept.get(student.external_id)) for student in book.students)
    return fill_worksheet([row(student, *stored) for student, stored in own if stored])


def _totals(session: Session, book: ExamGradebook) -> list[StudentTotal]:
    query = select(Answer.external_id, Origin.keys).join(Origin).where(_is_in(book.batches))
    keys = dict(session.execute(query.order_by(Origin.id)).all())
    totals = [
        StudentTotal(each.external_id, each.name, each.total, keys.get(each.external_id, {}))
        for each in book.students
        if each.total is not None
    ]
    if not totals:
        raise ConflictError("No student has a total yet, so there is nothing to import.")
    return totals


def _full_marks(book: ExamGradebook) -> float:
    """Where questions were drawn at random, nobody was given them all."""
    maxima = [rubric.max_points for rubric in book.rubrics]
    papers = {tuple(mark.standing != "absent" for mark in each.marks) for each in book.students}
    return max((sum(compress(maxima, paper)) for paper in papers), default=0) or sum(maxima)


def _is_in(batches: Sequence[Batch]) -> ColumnElement[bool]:
    return Answer.batch_id.in_([batch.id for batch in batches])
