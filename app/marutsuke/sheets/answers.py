"""One question's answers, read from a table once its columns are known."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from marutsuke.errors import InputError
from marutsuke.sheets.columns import Columns, select_rows
from marutsuke.sheets.scores import (
    Cell,
    Mark,
    Number,
    format_points,
    parse_score,
    read_points,
    shorten,
)
from marutsuke.sheets.table import Row, Table

_EXCEL_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")


@dataclass(frozen=True)
class SheetAnswer:
    external_id: str
    text: str
    name: str | None
    scores: dict[str, float]  # By item key. An ungraded item is absent.
    outside: dict[str, float]  # By header. An empty cell is absent.
    row: int


def read_answers(
    table: Table, columns: Columns, levels: Mapping[str, Sequence[float]] | None = None
) -> list[SheetAnswer]:
    """Every answer, or an error for the first bad cell. `levels` are each item's allowed points."""
    _check_columns(table, columns)
    rows = select_rows(table, columns.only)
    if not rows:
        raise InputError("No row of the file belongs to the chosen question.")
    outside = {table.headers[column]: column for column in columns.outside}
    answers: dict[str, SheetAnswer] = {}
    for row in rows:
        external_id = _read_id(table, row, columns.ids)
        if external_id in answers:
            raise InputError(
                "Rows {first} and {row}, column “{column}”: the id “{id}” is there twice. "
                "Keep one row for each student, or choose another id column.",
                first=answers[external_id].row,
                row=row.number,
                column=" + ".join(table.headers[column] for column in columns.ids),
                id=shorten(external_id),
            )
        answers[external_id] = SheetAnswer(
            external_id=external_id,
            text=row.cells[columns.answer],
            name=None if columns.name is None else row.cells[columns.name].strip() or None,
            scores=_read_numbers(table, row, columns.scores, levels or {}),
            outside=_read_numbers(table, row, outside, {}),
            row=row.number,
        )
    return list(answers.values())


def score_distribution(
    table: Table, column: int, only: tuple[int, str] | None = None
) -> list[tuple[str, int]]:
    """Each score in a column and its count: numbers, marks, other text, then "" for ungraded."""
    _check_positions(table, [column, *(only or ())[:1]])
    counts = Counter(_ranked_label(row.cells[column]) for row in select_rows(table, only))
    return [(label, count) for (_, _, label), count in sorted(counts.items())]


def _ranked_label(text: str) -> tuple[int, float, str]:
    match parse_score(text):
        case Number(value):
            return 0, value, format_points(value)
        case Mark() as mark:
            return 1, -list(Mark).index(mark), mark.value
        case str() as other:
            return 2, 0, shorten(other)
        case None:
            return 3, 0, ""


def _read_id(table: Table, row: Row, ids: tuple[int, ...]) -> str:
    parts = [row.cells[column].strip() for column in ids]
    for column, part in zip(ids, parts, strict=True):
        if not any(map(str.isalnum, part)) or _EXCEL_ERROR.fullmatch(part):
            raise InputError(
                "Row {row}, column “{column}”: the id is missing.",
                row=row.number,
                column=table.headers[column],
            )
        if _ROUNDED_NUMBER.fullmatch(part):
            raise InputError(
                "Row {row}, column “{column}”: a spreadsheet has rounded the id to {id}. "
                "Format the column as text and enter the ids again.",
                row=row.number,
                column=table.headers[column],
                id=part,
            )
    return "-".join(parts) or str(row.number)


def _read_numbers(
    table: Table, row: Row, columns: Mapping[str, int], levels: Mapping[str, Sequence[float]]
) -> dict[str, float]:
    numbers = {}
    for key, column in columns.items():
        cell = Cell(row.cells[column], row.number, table.headers[column])
        if (points := read_points(cell, levels.get(key))) is not None:
            numbers[key] = points
    return numbers


def _check_columns(table: Table, columns: Columns) -> None:
    # One use each: a score that is also an outside score would teach the model the answer key.
    exclusive = [*columns.ids, columns.answer, *columns.scores.values(), *columns.outside]
    name = [] if columns.name is None else [columns.name]
    _check_positions(table, [*exclusive, *name, *(columns.only or ())[:1]])
    for column, uses in Counter(exclusive).items():
        if uses > 1:
            raise InputError(
                "Column “{column}” is chosen for two purposes.", column=table.headers[column]
            )
    for header, uses in Counter(table.headers[column] for column in columns.outside).items():
        if uses > 1:
            raise InputError(
                "Two columns of outside scores are named “{column}”. Rename one.", column=header
            )


def _check_positions(table: Table, positions: Sequence[int]) -> None:
    for position in positions:
        if position not in range(len(table.headers)):
            raise InputError(
                "There is no column {column}: the sheet has {count}.",
                column=position + 1,
                count=len(table.headers),
            )
