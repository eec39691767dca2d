"""An uploaded file as a header and rows of text, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import whitespace
from typing import Any, Literal

from xlsxwriter.utility import xl_col_to_name

from marutsuke.errors import InputError
from marutsuke.sheets import delimited
from marutsuke.sheets.archive import unzip, zipped_tables
from marutsuke.sheets.delimited import ENCODINGS
from marutsuke.sheets.formats import FORMATS, SHEET, Format, FormatName, recognise
from marutsuke.sheets.grid import (
    MAX_FILE_BYTES,
    MAX_ROWS,
    LeftOut,
    Row,
    check_area,
    check_file_size,
    check_row_count,
    filled_width,
)
from marutsuke.sheets.headers import is_answer_key, names_answers
from marutsuke.sheets.layout import find_header, split_at
from marutsuke.sheets.workbook import Workbook, is_workbook

__all__ = ["ENCODINGS", "MAX_FILE_BYTES", "MAX_ROWS", "Row", "Table", "read_file", "read_table"]


class SeveralSheetsError(InputError):
    """The teacher has to say which sheet is meant."""


@dataclass(frozen=True)
class Choices:
    """What the teacher said about a file. The rest is worked out, and recorded in the table."""

    encoding: str | None = None
    sheet: str | None = None
    """Of a workbook, or the name of a file in a zip."""
    header_row: int | None = None
    format: FormatName | None = None
    attempts: Literal["first", "last"] | None = None
    skip_rows: frozenset[int] = frozenset()
    keep_rows: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Table:
    headers: list[str]  # A column with no header goes by its letter.
    rows: list[Row]  # At least one, each with a cell for every header.
    header_row: int  # 0 where there is no header.
    format: Format
    choices: Choices
    left_out: list[LeftOut]
    encoding: str | None = None  # None for a workbook.
    sheet: str | None = None  # None for a text file.
    sheets: Sequence[str] = ()
    rivals: Sequence[str] = ()
    """Other sheets that could have been meant as well as this one."""

    def check_one_sheet(self) -> None:
        if self.rivals:
            raise SeveralSheetsError(
                "Several sheets hold answers: {sheets}. Choose one. "
                "The others can be added to it afterwards.",
                sheets=", ".join([self.sheet or "", *self.rivals]),
            )


def read_table(data: bytes, **chosen: Any) -> Table:
    """Read CSV or TSV, zipped or not, or xlsx. The options are the fields of `Choices`."""
    choices = Choices(**chosen)
    check_file_size(len(data))
    if names := zipped_tables(data):
        name = _named(choices.sheet, names) if choices.sheet else names[0]
        table = _read_text(unzip(data, name), choices)
        return replace(table, sheet=name, sheets=names, rivals=() if choices.sheet else names[1:])
    return (
        _read_workbook(Workbook(data), choices) if is_workbook(data) else _read_text(data, choices)
    )


def read_file(path: Path) -> bytes:
    """A file's bytes, without loading more of a large one than it takes to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            "{path} cannot be read: {reason}.", path=path, reason=error.strerror
        ) from None


def _read_text(data: bytes, choices: Choices) -> Table:
    text, encoding = delimited.decode(data, choices.encoding)
    if not text.strip(delimited.DELIMITERS + whitespace):
        raise _empty_file()
    dialect = delimited.find_dialect(text)
    header, body, left_out = _divide(delimited.split_rows(text, dialect), choices)
    delimited.check_rows(header, body, dialect.delimiter)
    return replace(_tabulate(header, body, left_out, choices), encoding=encoding)


def _read_workbook(workbook: Workbook, choices: Choices) -> Table:
    """The first sheet whose header names answers, or else the longest: not a cover, roll or key."""
    names = [_named(choices.sheet, workbook.sheets)] if choices.sheet else workbook.sheets
    sheets = {name: workbook.rows(name) for name in names}
    longest = max(names, key=lambda name: len(sheets[name]), default="")
    name, *rivals = [name for name in names if _holds_answers(sheets[name])] or [longest]
    table = _tabulate(*_divide(sheets.get(name, []), choices), choices)
    return replace(table, sheet=name, sheets=workbook.sheets, rivals=rivals)


def _named(name: str, names: Sequence[str]) -> str:
    if name not in names:
        raise InputError(
            "The file has no sheet “{sheet}”. Its sheets are: {sheets}.",
            sheet=name,
            sheets=", ".join(names),
        )
    return name


def _holds_answers(rows: list[Row]) -> bool:
    header = find_header(rows) if rows else None
    if header is None or header is rows[-1] or is_answer_key(header.cells):
        return False
    return names_answers(header.cells) or recognise(header.cells) is not SHEET


def _divide(rows: list[Row], choices: Choices) -> tuple[Row | None, list[Row], list[LeftOut]]:
    if not rows:
        raise _empty_file()
    check_area(columns=max(filled_width(row.cells) for row in rows), cells=0)
    if choices.header_row is None:
        header = find_header(rows)
    else:
        header = next((row for row in rows if row.number == choices.header_row), None)
        if header is None and choices.header_row != 0:
            raise InputError(
                "Row {row} is empty, so it cannot be the header.", row=choices.header_row
            )
    header, body, left_out = split_at(rows, header, choices.skip_rows, choices.keep_rows)
    if not body:
        raise InputError("The file has a header, but no rows of answers under it.")
    check_row_count(len(body))
    return header, body, left_out


def _tabulate(
    header: Row | None, body: list[Row], left_out: list[LeftOut], choices: Choices
) -> Table:
    number, names = header or (0, [])
    width = max(filled_width(names), *(filled_width(row.cells) for row in body))
    check_area(width, width * len(body))

    def fitted(cells: list[str]) -> list[str]:
        return cells[:width] + [""] * (width - len(cells))

    headers = [name.strip() or xl_col_to_name(at) for at, name in enumerate(fitted(names))]
    return Table(
        headers=headers,
        rows=[row if len(row.cells) == width else Row(row[0], fitted(row.cells)) for row in body],
        header_row=number,
        format=FORMATS[choices.format] if choices.format else recognise(names),
        choices=choices,
        left_out=left_out,
    )


def _empty_file() -> InputError:
    return InputError("The file is empty.")
