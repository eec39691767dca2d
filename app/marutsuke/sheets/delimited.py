"""CSV and its relatives, read so that a stray quote or separator cannot cost an answer."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import chardet

from marutsuke.errors import InputError
from marutsuke.sheets.grid import Row, check_area, filled_rows, filled_width
from marutsuke.sheets.headers import count_roles, looks_like_id, mostly_ids
from marutsuke.sheets.layout import SAMPLE_ROWS, find_header

ENCODINGS = ("utf-8", "utf-8-sig", "cp932", "euc_jis_2004", "utf-16", "utf-16-le", "cp1252")
DELIMITERS = ",\t;|"
SAMPLE_CHARACTERS = 100_000


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text of a file, and the encoding that it was read in."""
    encoding = (
        encoding
        or chardet.detect(
            data,
            max_bytes=len(data),
            include_encodings=ENCODINGS,
            compat_names=False,
            no_match_encoding=None,
        )["encoding"]
    )
    if encoding is None:
        raise InputError("The file is not a spreadsheet that can be read. Save it as xlsx or CSV.")
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise InputError(
            "“{encoding}” is not a text encoding. Choose one of: {choices}.",
            encoding=encoding,
            choices=", ".join(ENCODINGS),
        ) from None
    except UnicodeDecodeError as error:
        raise InputError(
            "Line {line} is not {encoding} text. Choose another encoding, or save it as xlsx.",
            line=data.count(b"\n", 0, error.start) + 1,
            encoding=encoding,
        ) from None


def find_delimiter(text: str) -> str:
    """The separator that gives a known header and even rows: answers are full of all of them."""
    return max(DELIMITERS, key=lambda delimiter: _fit(text[:SAMPLE_CHARACTERS], delimiter))


def _fit(sample: str, delimiter: str) -> tuple[int, bool, float, int]:
    records: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
        records.extend(islice(filter(any, reader), SAMPLE_ROWS))
    rows = filled_rows(records)
    if not rows:
        return 0, False, 0, 0
    header = find_header(rows) or rows[0]
    width = len(header.cells)
    evenness = sum(len(row.cells) == width for row in rows) / len(rows)
    return count_roles(header.cells), width > 1 and evenness >= 0.5, evenness, width


def split_rows(text: str, delimiter: str) -> list[Row]:
    check_area(columns=0, cells=text.count(delimiter) + max(text.count("\n"), text.count("\r")))
    return filled_rows(_records(text, delimiter))


def _records(text: str, delimiter: str) -> Iterator[list[str]]:
    complete = 0
    try:
        for cells in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True):
            complete += 1
            yield cells
    except csv.Error:
        raise _open_quote(complete + 1) from None


def check_rows(header: Row | None, body: list[Row], delimiter: str) -> None:
    """Refuse rows that an unquoted separator, line break or quote has cut up or run together."""
    width = len((header or body[0]).cells)
    starts_with_ids = mostly_ids(row.cells[0] for row in body[:SAMPLE_ROWS])
    ids = {row.cells[0] for row in body}
    for row in body:
        too_long = filled_width(row.cells) > width
        # Some programs leave out empty cells at the end, but then the row still starts with its id.
        fragment = len(row.cells) < width and starts_with_ids and not looks_like_id(row.cells[0])
        if too_long or fragment:
            raise InputError(
                "Row {row} has {found} cells, but the header has {expected}. Put double quotes "
                "around text that holds a separator or a line break, or save the file as xlsx.",
                row=row.number,
                found=len(row.cells),
                expected=width,
            )
        if starts_with_ids and _holds_other_rows(row, delimiter, ids):
            raise _open_quote(row.number)


def _holds_other_rows(row: Row, delimiter: str, ids: set[str]) -> bool:
    """Two stray quotes make valid CSV, in which one cell holds all the rows between them."""
    for column, cell in enumerate(row.cells):
        if column and "\n" in cell:
            lines = [line.split(delimiter) for line in cell.splitlines()[1:] if line]
            if lines and all(
                len(line) > column and looks_like_id(line[0]) and line[0] not in ids
                for line in lines
            ):
                return True
    return False


def _open_quote(row: int) -> InputError:
    return InputError(
        'Row {row}: a double quote (") opens a cell and does not close at its end. '
        'Write a quote inside a quoted cell twice (""), or save the file as xlsx.',
        row=row,
    )
