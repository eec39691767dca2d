"""What every file format is read into, and how large it may be."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from marutsuke.errors import TooLargeError
from marutsuke.sheets.scores import shorten

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 50 * MEGABYTE
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_CELLS = 5_000_000  # Empty ones count too: they take memory all the same.
LONGEST_ANSWER = 20_000
LONGEST_NAME = 200  # An id or a name.
MAX_MARGIN_ROWS = 30  # Titles and the header above the table, notes below it.


class Row(NamedTuple):
    number: int  # As a spreadsheet shows it: from 1, counting titles and empty rows.
    cells: list[str]


Reason = Literal["title", "header", "footer", "skipped", "unfinished", "attempt"]


class LeftOut(NamedTuple):
    row: Row
    reason: Reason
    kept: int | None = None
    """For an attempt, the row that counts instead."""

    @property
    def start(self) -> str:
        return shorten(" | ".join(cell[:40] for cell in self.row.cells[:8] if cell.strip()), 100)


def filled_rows(records: Iterable[list[str]]) -> list[Row]:
    """Number the records and keep those that hold something, stopping at the row limit."""
    rows = []
    for number, cells in enumerate(records, start=1):
        if any(map(str.strip, cells)):
            rows.append(Row(number, cells))
            check_row_count(len(rows) - MAX_MARGIN_ROWS)
    return rows


def filled_width(cells: list[str]) -> int:
    """How many cells there are up to the last one that holds something."""
    width = len(cells)
    while width and not cells[width - 1].strip():
        width -= 1
    return width


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLargeError(
            "The file is larger than {limit} MB. Split it into smaller files.",
            limit=MAX_FILE_BYTES // MEGABYTE,
        )


def check_row_count(rows: int) -> None:
    if rows > MAX_ROWS:
        raise TooLargeError(
            "The sheet has more than {limit} rows. Split it into smaller files.",
            limit=f"{MAX_ROWS:,}",
        )


def check_area(columns: int, cells: int) -> None:
    if columns > MAX_COLUMNS or cells > MAX_CELLS:
        raise TooLargeError(
            "The sheet spans more than {columns} columns or {cells} cells, empty ones included. "
            "Delete stray cells far from the table, or copy the table to a new file.",
            columns=f"{MAX_COLUMNS:,}",
            cells=f"{MAX_CELLS:,}",
        )
