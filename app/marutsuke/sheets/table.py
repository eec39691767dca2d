"""An uploaded file as a header and rows of text, whatever its format."""

from dataclasses import dataclass, replace
from pathlib import Path
from string import whitespace

from xlsxwriter.utility import xl_col_to_name

from marutsuke.errors import InputError
from marutsuke.sheets import delimited
from marutsuke.sheets.delimited import ENCODINGS
from marutsuke.sheets.grid import (
    MAX_FILE_BYTES,
    MAX_ROWS,
    Row,
    check_area,
    check_file_size,
    check_row_count,
    filled_width,
)
from marutsuke.sheets.headers import names_answers
from marutsuke.sheets.layout import find_header, split_at
from marutsuke.sheets.workbook import Workbook, is_workbook

__all__ = ["ENCODINGS", "MAX_FILE_BYTES", "MAX_ROWS", "Row", "Table", "read_file", "read_table"]


@dataclass(frozen=True)
class Table:
    headers: list[str]  # A column with no header goes by its letter.
    rows: list[Row]  # At least one, each with a cell for every header.
    encoding: str | None  # None for a workbook.
    sheet: str | None  # None for a text file.
    sheets: list[str]
    header_row: int  # 0 where there is no header.


def read_table(
    data: bytes,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
) -> Table:
    """Read CSV, TSV or xlsx. What is not given is worked out, and recorded in the table."""
    check_file_size(len(data))
    if is_workbook(data):
        workbook = Workbook(data)
        sheet, rows = (sheet, workbook.rows(sheet)) if sheet else _likeliest_sheet(workbook)
        table = _tabulate(*_divide(rows, header_row))
        return replace(table, sheet=sheet, sheets=workbook.sheets)
    text, encoding = delimited.decode(data, encoding)
    if not text.strip(delimited.DELIMITERS + whitespace):
        raise _empty_file()
    dialect = delimited.find_dialect(text)
    header, body = _divide(delimited.split_rows(text, dialect), header_row)
    delimited.check_rows(header, body, dialect.delimiter)
    return replace(_tabulate(header, body), encoding=encoding)


def read_file(path: Path) -> bytes:
    """A file's bytes, without loading more of a large one than it takes to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(
            "{path} cannot be read: {reason}.", path=path, reason=error.strerror
        ) from None


def _likeliest_sheet(workbook: Workbook) -> tuple[str | None, list[Row]]:
    """The first sheet whose header names answers, or else the longest: not a cover or a roll."""
    longest: tuple[str | None, list[Row]] = None, []
    for name in workbook.sheets:
        rows = workbook.rows(name)
        header = find_header(rows) if rows else None
        if header and header is not rows[-1] and names_answers(header.cells):
            return name, rows
        if len(rows) > len(longest[1]):
            longest = name, rows
    return longest


def _divide(rows: list[Row], header_row: int | None) -> tuple[Row | None, list[Row]]:
    if not rows:
        raise _empty_file()
    check_area(columns=max(filled_width(row.cells) for row in rows), cells=0)
    if header_row is None:
        header = find_header(rows)
    else:
        header = next((row for row in rows if row.number == header_row), None)
        if header is None and header_row != 0:
            raise InputError("Row {row} is empty, so it cannot be the header.", row=header_row)
    header, body = split_at(rows, header)
    if not body:
        raise InputError("The file has a header, but no rows of answers under it.")
    check_row_count(len(body))
    return header, body


def _tabulate(header: Row | None, body: list[Row]) -> Table:
    number, names = header or (0, [])
    width = max(filled_width(names), *(filled_width(row.cells) for row in body))
    check_area(width, width * len(body))

    def fitted(cells: list[str]) -> list[str]:
        return cells[:width] + [""] * (width - len(cells))

    return Table(
        headers=[name.strip() or xl_col_to_name(at) for at, name in enumerate(fitted(names))],
        rows=[Row(row.number, fitted(row.cells)) for row in body],
        encoding=None,
        sheet=None,
        sheets=[],
        header_row=number,
    )


def _empty_file() -> InputError:
    return InputError("The file is empty.")
