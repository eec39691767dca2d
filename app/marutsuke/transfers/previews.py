"""Describing what an import would read. A problem is reported, as another choice may solve it."""

from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from marutsuke.errors import UserError
from marutsuke.exams.difference import Difference, compare
from marutsuke.exams.models import Answer, Batch
from marutsuke.sheets.answers import Levels
from marutsuke.sheets.columns import Columns
from marutsuke.sheets.roll import RepeatedIdError
from marutsuke.sheets.score_columns import score_distribution
from marutsuke.sheets.table import ENCODINGS, SeveralSheetsError
from marutsuke.transfers.replies import Change, DifferenceOut, Figures, LeftOutRow
from marutsuke.transfers.storing import answers_for, check_matched
from marutsuke.transfers.uploads import NearIdsError, OpenFile
from marutsuke.web.language import Translate

PREVIEW_ROWS = 8
PREVIEW_CHARACTERS = 200
PREVIEW_SCORES = 15
PREVIEW_CHANGES = 100
_SETTLED_BY: dict[object, str] = {
    SeveralSheetsError: "sheet",
    RepeatedIdError: "attempts",
    NearIdsError: "near_ids",
}


def describe_file(
    file: OpenFile, problem: UserError | None, gettext: Translate, only: Columns | None = None
) -> dict[str, Any]:
    """The fields of a `FileReading`. With `only`, the rows shown are that question's."""
    table = file.table
    rows = file.reader.rows(only.only if only and not problem else None)
    return {
        "format": table.format.name,
        "headers": table.headers,
        "rows": [[cell[:PREVIEW_CHARACTERS] for cell in row.cells] for row in rows[:PREVIEW_ROWS]],
        "encoding": table.encoding,
        "encodings": list(ENCODINGS),
        "sheet": table.sheet,
        "sheets": table.sheets,
        "header_row": table.header_row,
        "left_out": left_out(file),
        "problem": problem and problem.translated(gettext),
        "asks": _SETTLED_BY.get(type(problem)) if problem else None,
    }


def left_out(file: OpenFile) -> list[LeftOutRow]:
    return [
        LeftOutRow(row=each.row.number, reason=each.reason, kept=each.kept, text=each.start)
        for each in file.reader.left_out
    ]


def count_answers(
    session: Session, file: OpenFile, columns: Columns, levels: Levels, batch: Batch | None
) -> tuple[Figures, UserError | None]:
    """As many figures as can be had: a bad score still leaves the distribution that shows it."""
    figures = Figures()
    try:
        students, texts = file.reader.asked(columns)
        rows = [student.row for student in students]
        for key, column in columns.scores.items():
            figures.scores[key] = score_distribution(rows, column)[-PREVIEW_SCORES:]
        trimmed = [text.strip() for text in texts if text is not None]
        figures.answers, figures.absent = len(texts), len(texts) - len(trimmed)
        figures.distinct, figures.blank = len(set(trimmed) - {""}), trimmed.count("")
        if batch:
            difference = compare(session, batch, answers_for(session, file, columns, batch))
            check_matched(columns, difference)
            figures.difference = describe_difference(session, batch, difference, stored=False)
        elif columns.outside or (columns.scores and file.options.confirm_scores):
            file.answers(columns, levels)
    except UserError as error:
        return figures, error
    return figures, None


def describe_difference(
    session: Session, batch: Batch, difference: Difference, stored: bool = True
) -> DifferenceOut:
    added, changed, unchanged = difference.added, difference.changed, difference.unchanged
    held = session.scalars(select(func.count()).where(Answer.batch_id == batch.id)).one()
    return DifferenceOut(
        added=len(added),
        changed=len(changed),
        unchanged=len(unchanged),
        missing=held - len(changed) - len(unchanged) - (len(added) if stored else 0),
        added_ids=[answer.external_id for answer in added[:PREVIEW_CHANGES]],
        changes=[
            Change(external_id=old.external_id, before=old.text, after=new.text)
            for old, new in changed[:PREVIEW_CHANGES]
        ],
    )
