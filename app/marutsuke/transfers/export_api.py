"""Downloading marks."""

from collections.abc import Sequence
from typing import Literal, get_args

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from marutsuke.exams.api import LedBatch
from marutsuke.exams.exam_api import LedExam
from marutsuke.exams.gradebook import ExamGradebook, exam_gradebook, gradebook_of
from marutsuke.sheets.export import Value, write_csv, write_xlsx
from marutsuke.transfers import lms_files
from marutsuke.transfers.batch_table import result_table
from marutsuke.transfers.exam_table import exam_table
from marutsuke.web.dependencies import Db
from marutsuke.web.downloads import documented_as, download
from marutsuke.web.language import Gettext, Translate

router = APIRouter(tags=["files"])

ForPeople = Literal["xlsx", "csv"]
ExportFormat = Literal[ForPeople, "moodle_worksheet", "moodle_gradebook", "canvas_gradebook"]


@router.get(
    "/batches/{batch_id}/export", response_class=Response, responses=documented_as("xlsx", "csv")
)
def export_results(
    batch: LedBatch, session: Db, gettext: Gettext, format: ExportFormat = "xlsx"
) -> Response:
    """For people, a row for each answer. For an LMS, each finished student's total."""
    title = f"{batch.question.title} {batch.exam.title}"
    if format in get_args(ForPeople):
        return _table_file(title, format, *result_table(session, batch, gettext))
    return _lms_file(session, gradebook_of(session, [batch]), title, format, gettext)


@router.get(
    "/exams/{exam_id}/export", response_class=Response, responses=documented_as("xlsx", "csv")
)
def export_gradebook(
    exam: LedExam, session: Db, gettext: Gettext, format: ExportFormat = "xlsx"
) -> Response:
    """For people, a row for each student. For an LMS, each finished student's total."""
    if format in get_args(ForPeople):
        return _table_file(exam.title, format, *exam_table(session, exam, gettext))
    return _lms_file(session, exam_gradebook(session, exam), exam.title, format, gettext)


def _table_file(
    title: str, format: str, headers: Sequence[str], rows: Sequence[Sequence[Value]]
) -> Response:
    write = write_xlsx if format == "xlsx" else write_csv
    return download(write(headers, rows), title, format)


def _lms_file(
    session: Session, book: ExamGradebook, title: str, format: str, gettext: Translate
) -> Response:
    if format == "moodle_worksheet":
        content = lms_files.for_worksheet(session, book, gettext)
    elif format == "moodle_gradebook":
        content = lms_files.for_moodle(session, book, title)
    else:
        content = lms_files.for_canvas(session, book, title)
    return download(content, f"{title} {format}", "csv")
