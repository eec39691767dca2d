"""A spreadsheet as a batch. The preview and the import read it in the same way."""

from dataclasses import dataclass, replace
from pathlib import PurePath

from pydantic import ValidationError

from marutsuke.errors import InputError, UserError
from marutsuke.exams.schemas import AnswerIn, BatchIn
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.sheets.answers import SheetAnswer, read_answers, score_distribution
from marutsuke.sheets.columns import (
    Columns,
    guess_questions,
    guess_score_columns,
    require_questions,
    select_rows,
)
from marutsuke.sheets.table import ENCODINGS, Table, read_table
from marutsuke.transfers.schemas import ColumnsIn, Preview, UploadOptions
from marutsuke.web.language import Translate

PREVIEW_ROWS = 8
PREVIEW_CHARACTERS = 200
PREVIEW_SCORES = 15


@dataclass(frozen=True)
class Upload:
    filename: str
    data: bytes
    options: UploadOptions

    def table(self) -> Table:
        given = self.options
        return read_table(
            self.data, encoding=given.encoding, sheet=given.sheet, header_row=given.header_row
        )


def read_batch(upload: Upload, rubric: StoredRubric) -> BatchIn:
    table = upload.table()
    options = upload.options
    columns = _given(options) or _with_scores(table, _only_question(table), rubric)
    if options.confirm_scores and not columns.scores:
        raise InputError(
            "No column of scores was found. Head each with its item's key: {keys}.",
            keys=", ".join(item.key for item in rubric.items),
        )
    return BatchIn(
        title=options.title or PurePath(upload.filename).stem[:200].replace("\0", ""),
        target_rmse=options.target_rmse,
        random_sample=options.random_sample,
        answers=_answers(table, columns, options, rubric),
    )


def preview(upload: Upload, rubric: StoredRubric, gettext: Translate) -> Preview:
    """What an import would read. A problem is reported, as other columns may solve it."""
    table = upload.table()
    guesses = {q.title: _with_scores(table, q.columns, rubric) for q in guess_questions(table)}
    columns = _given(upload.options) or next(iter(guesses.values()), Columns(ids=(), answer=0))
    answers, problem = [], None
    try:
        answers = _answers(table, columns, upload.options, rubric)
    except UserError as error:
        problem = error.translated(gettext)
    texts = [(answer.text or "").strip() for answer in answers]
    return Preview(
        headers=table.headers,
        rows=[
            [cell[:PREVIEW_CHARACTERS] for cell in row.cells]
            for row in select_rows(table, None if problem else columns.only)[:PREVIEW_ROWS]
        ],
        encoding=table.encoding,
        encodings=list(ENCODINGS),
        sheet=table.sheet,
        sheets=table.sheets,
        header_row=table.header_row,
        columns=ColumnsIn(**vars(columns)),
        questions={title: ColumnsIn(**vars(guess)) for title, guess in guesses.items()},
        scores={
            key: score_distribution(table, column, columns.only)[-PREVIEW_SCORES:]
            for key, column in columns.scores.items()
        },
        answers=len(texts),
        distinct=len(set(texts) - {""}),
        blank=texts.count(""),
        problem=problem,
    )


def _given(options: UploadOptions) -> Columns | None:
    return Columns(**vars(options.columns)) if options.columns else None


def _only_question(table: Table) -> Columns:
    first, *others = require_questions(table)
    if others:
        raise InputError(
            "The file holds several questions: {titles}. Say which to read in “columns”.",
            titles=", ".join(question.title for question in (first, *others)),
        )
    return first.columns


def _with_scores(table: Table, columns: Columns, rubric: StoredRubric) -> Columns:
    titles = {item.key: item.title for item in rubric.items}
    return replace(columns, scores=guess_score_columns(table, columns, titles))


def _answers(
    table: Table, columns: Columns, options: UploadOptions, rubric: StoredRubric
) -> list[AnswerIn]:
    # An LMS fills score columns with placeholder zeros, so they count only once confirmed.
    if not options.confirm_scores:
        columns = replace(columns, scores={})
    levels = {item.key: item.signed_points for item in rubric.engine.items}
    return [_validated(answer) for answer in read_answers(table, columns, levels)]


def _validated(answer: SheetAnswer) -> AnswerIn:
    try:
        return AnswerIn(
            external_id=answer.external_id,
            text=answer.text,
            name=answer.name,
            scores=answer.scores,
            outside_scores=answer.outside,
        )
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise InputError(
            "Row {row}, {field}: {reason}",
            row=answer.row,
            field=error["loc"][0],
            reason=error["msg"],
        ) from None
