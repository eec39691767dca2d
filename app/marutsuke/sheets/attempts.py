"""Putting a student's rows in the order in which they were handed in."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime

from dateutil import parser

from marutsuke.sheets.formats import find_column
from marutsuke.sheets.table import Row, Table

_JAPANESE_DATE = re.compile(r"(\d+)年\s*(\d+)月\s*(\d+)日(?:\s*\(.{1,3}\))?")
_JAPANESE_HALF_DAY = re.compile(r"午([前後])\s*([\d:]*)")
_LONGEST_TIME = 60


def order_columns(table: Table) -> list[int]:
    found = (find_column(table.headers, pattern) for pattern in table.format.attempts)
    return [column for column in found if column is not None]


def in_order(rows: Sequence[Row], columns: Sequence[int]) -> list[Row] | None:
    """Earliest first, or None if the file does not tell. Canvas lists the newest on top."""
    for column in columns:
        cells = [row.cells[column].strip()[:_LONGEST_TIME] for row in rows]
        if all(map(str.isdecimal, cells)):
            return _sorted_by(rows, [int(cell) for cell in cells])
        try:
            one, other = (
                _sorted_by(rows, [_time(cell, day_first) for cell in cells])
                for day_first in (False, True)
            )
        except (ValueError, ArithmeticError):
            continue
        if one == other:  # 1/2/2026 and 2/1/2026 could be either way round.
            return one
    return None


def _sorted_by(rows: Sequence[Row], keys: Sequence[int] | Sequence[datetime]) -> list[Row]:
    return [row for _, row in sorted(zip(keys, rows, strict=True))]


def _time(cell: str, day_first: bool) -> datetime:
    text = _JAPANESE_DATE.sub(r"\1-\2-\3 ", unicodedata.normalize("NFKC", cell))
    text = _JAPANESE_HALF_DAY.sub(lambda it: it[2] + (" AM " if it[1] == "前" else " PM "), text)
    return parser.parse(text, dayfirst=day_first and not text[:4].isdigit(), ignoretz=True)
