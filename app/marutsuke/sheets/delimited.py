"""CSV and its relatives, read so that a stray quote or separator cannot cost an answer."""

import codecs
import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import chardet

from marutsuke.errors import InputError
from marutsuke.sheets.grid import MAX_FILE_BYTES, Row, check_area, filled_rows, filled_width
from marutsuke.sheets.headers import count_roles, id_form, looks_like_id, mostly_ids
from marutsuke.sheets.layout import SAMPLE_ROWS, find_header

ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "cp932",
    "euc_jis_2004",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "gb18030",
)
# Files that go by these names are nearly always in the wider encoding.
WIDER = {"shift_jis": "cp932", "euc_jp": "euc_jis_2004", "iso8859-1": "cp1252", "gbk": "gb18030"}
DELIMITERS = ",\t;|"
SAMPLE_CHARACTERS = 100_000


class Dialect(NamedTuple):
    delimiter: str
    spaced: bool  # Whether a space follows each delimiter.


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text of a file, and the encoding that it was read in."""
    encoding = _chosen(encoding) if encoding else _detected(data)
    try:
        text = data.decode(encoding) if encoding else None
    except UnicodeDecodeError as error:
        raise InputError(
            "Line {line} is not {encoding} text. Choose another encoding, or save it as xlsx.",
            line=data.count(b"\n", 0, error.start) + 1,
            encoding=encoding,
        ) from None
    if encoding is None or text is None or "\0" in text:
        raise InputError(
            "The file is neither a workbook nor plain text, or it holds control codes. "
            "Save it as xlsx or CSV."
        )
    return text.removeprefix("\ufeff"), encoding


def _detected(data: bytes) -> str | None:
    found = chardet.detect(
        data,
        max_bytes=MAX_FILE_BYTES,
        include_encodings=("ascii", *ENCODINGS),
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    return "utf-8" if found == "ascii" else found


def _chosen(encoding: str) -> str:
    with suppress(LookupError, ValueError):
        name = codecs.lookup(encoding).name
        if (name := WIDER.get(name, name)) in ENCODINGS:
            return name
    raise InputError(
        "The encoding “{encoding}” cannot be read. Choose one of: {choices}.",
        encoding=encoding,
        choices=", ".join(ENCODINGS),
    )


def find_dialect(text: str) -> Dialect:
    """The separator that gives a known header and even rows: answers are full of all of them."""
    fits = [_fit(text[:SAMPLE_CHARACTERS], delimiter) for delimiter in DELIMITERS]
    return max(fits, key=lambda fit: fit[0])[1]


def _fit(sample: str, delimiter: str) -> tuple[tuple[float, ...], Dialect]:
    records: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
        records.extend(islice(filter(any, reader), SAMPLE_ROWS))
    rows = filled_rows(records)
    if not rows:
        return (), Dialect(delimiter, spaced=False)
    header = find_header(rows) or rows[0]
    width = len(header.cells)
    evenness = sum(len(row.cells) == width for row in rows) / len(rows)
    rank = count_roles(header.cells), width > 1 and evenness >= 0.5, evenness, width
    spaced = width > 1 and all(cell.startswith(" ") for cell in header.cells[1:])
    return rank, Dialect(delimiter, spaced)


def split_rows(text: str, dialect: Dialect) -> list[Row]:
    lines = max(text.count("\n"), text.count("\r"))
    check_area(columns=0, cells=lines + text.count(dialect.delimiter))
    return filled_rows(_records(text, dialect))


def _records(text: str, dialect: Dialect) -> Iterator[list[str]]:
    file = io.StringIO(text, newline="")
    reader = csv.reader(
        file, delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=True
    )
    complete = 0
    try:
        for cells in reader:
            complete += 1
            yield cells
    except csv.Error as error:
        if "limit" not in str(error):
            raise _open_quote(complete + 1) from None
        raise InputError(
            "Row {row} has a cell of more than {limit} characters, or a quote that never closes.",
            row=complete + 1,
            limit=f"{csv.field_size_limit():,}",
        ) from None


def check_rows(header: Row | None, body: list[Row], delimiter: str) -> None:
    """Refuse rows that an unquoted separator, line break or quote has cut up or run together."""
    width = len((header or body[0]).cells)
    starts_with_ids = mostly_ids(row.cells[0] for row in body[:SAMPLE_ROWS])
    ids = {row.cells[0] for row in body} if starts_with_ids else set()
    for row in body:
        # Some programs leave out empty cells at the end. Only an id tells that from a broken line.
        is_whole = len(row.cells) >= width or (starts_with_ids and looks_like_id(row.cells[0]))
        if filled_width(row.cells) > width or not is_whole:
            raise InputError(
                "Row {row} should have {expected} cells, but has {found}. Put double quotes "
                "around text that holds a separator or a line break, or save the file as xlsx.",
                row=row.number,
                found=len(row.cells),
                expected=width,
            )
        if _holds_other_rows(row, delimiter, ids):
            raise _open_quote(row.number)


def _holds_other_rows(row: Row, delimiter: str, ids: set[str]) -> bool:
    """Two stray quotes make valid CSV, in which one cell holds all the rows between them."""
    for column, cell in enumerate(row.cells):
        if column == 0 or "\n" not in cell:
            continue
        lines = [line.split(delimiter) for line in cell.splitlines()[1:] if line]
        if not lines or any(len(line) <= column for line in lines):
            continue
        if ids:
            swallowed = all(_is_missing_id(line[0], row.cells[0], ids) for line in lines)
        else:
            # Prose has a space after its commas, and hardly ever as many of them as a row has.
            gaps = [not it.startswith(" ") for line in lines for it in line[1 : column + 1]]
            whole = all(len(line) >= len(row.cells) for line in lines[:-1])
            swallowed = whole and len(gaps) > 1 and all(gaps)
        if swallowed:
            return True
    return False


def _is_missing_id(text: str, sibling: str, ids: set[str]) -> bool:
    same_size = "@" in sibling or abs(len(text) - len(sibling)) <= 1
    return same_size and id_form(text) == id_form(sibling) and text not in ids


def _open_quote(row: int) -> InputError:
    return InputError(
        'Row {row}: a double quote (") opens a cell and does not close at its end. '
        'Write a quote inside a quoted cell twice (""), or save the file as xlsx.',
        row=row,
    )
