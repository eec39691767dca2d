"""Whose each row is, and which row counts for a student who has several."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from marutsuke.errors import InputError
from marutsuke.sheets.attempts import in_order, order_columns
from marutsuke.sheets.formats import find_column
from marutsuke.sheets.grid import LONGEST_NAME, LeftOut
from marutsuke.sheets.headers import Role, fold, role_of
from marutsuke.sheets.identity import NOBODY, name_parts
from marutsuke.sheets.ids import loosely
from marutsuke.sheets.scores import shorten
from marutsuke.sheets.table import Row, Table

_EXCEL_ERROR = re.compile(r"#N/A|#[A-Z/0]+[!?]")
_ROUNDED_NUMBER = re.compile(r"\d(?:[.,]\d+)?E\+\d\d")


class RepeatedIdError(InputError):
    """The teacher has to say which row counts."""


class Student(NamedTuple):
    external_id: str
    name: str | None
    row: Row


@dataclass(frozen=True)
class Roll:
    students: list[Student]
    left_out: list[LeftOut]


def take_roll(table: Table, rows: Sequence[Row], ids: tuple[int, ...], name: int | None) -> Roll:
    parts = name_parts(table)
    names = parts if parts[:1] == (name,) else () if name is None else (name,)
    unfinished = _unfinished(table, rows)
    left_out = [LeftOut(row, "unfinished") for row in rows if row.number in unfinished]
    by_id: defaultdict[str, list[Row]] = defaultdict(list)
    chooser = _Chooser(table, ids, names)
    for row in rows:
        if row.number not in unfinished:
            external_id = _read_id(table, row, ids)
            if table.format.is_form:
                external_id = chooser.first_spelling(external_id, row)
            by_id[external_id].append(row)
    students = []
    for external_id, attempts in by_id.items():
        row = attempts[0]
        if len(attempts) > 1:
            row = chooser.choose(external_id, attempts)
            left_out += [LeftOut(it, "attempt", row.number) for it in attempts if it is not row]
        full_name = " ".join([row.cells[at].strip() for at in names]).strip()
        students.append(Student(external_id, full_name[:LONGEST_NAME] or None, row))
    return Roll(students, left_out)


class _Chooser:
    def __init__(self, table: Table, ids: tuple[int, ...], names: tuple[int, ...]) -> None:
        self._table, self._ids = table, ids
        self._order = order_columns(table)
        keys = (find_column(table.headers, pattern) for pattern in table.format.keys.values())
        self._identity = [*names, *(column for column in keys if column is not None)]
        self._spellings: dict[tuple[str, ...], str] = {}
        self._by_name = ids == name_parts(table) or all(
            role_of(table.headers[column]) is Role.NAME for column in ids
        )

    def first_spelling(self, external_id: str, row: Row) -> str:
        """Students type their number into a form, as １２ one time and as 12 the next."""
        person = self._person(row)
        if NOBODY.issuperset(person):
            return external_id
        return self._spellings.setdefault((loosely(external_id), *person), external_id)

    def choose(self, external_id: str, attempts: list[Row]) -> Row:
        """By default the last, but only where the file shows that these are one person's."""
        choices = self._table.choices
        ordered = in_order(attempts, self._order)
        kept = [row for row in attempts if row.number in choices.keep_rows]
        if len(kept) == 1:
            return kept[0]
        if choices.attempts or (ordered and self._is_one_person(attempts)):
            return (ordered or attempts)[0 if choices.attempts == "first" else -1]
        raise RepeatedIdError(
            "Rows {first} and {row}, column “{column}”: the id “{id}” is there twice. Say whether "
            "a student's first or last attempt counts, or choose another id column.",
            first=attempts[0].number,
            row=attempts[1].number,
            column=" + ".join(self._table.headers[column] for column in self._ids),
            id=shorten(external_id),
        )

    def _is_one_person(self, attempts: list[Row]) -> bool:
        """Two students may share a name, or one may mistype their number into another's."""
        return len(set(map(self._person, attempts))) == 1 and not self._by_name

    def _person(self, row: Row) -> tuple[str, ...]:
        return tuple(fold(row.cells[at]) for at in self._identity)


def _unfinished(table: Table, rows: Sequence[Row]) -> set[int]:
    numbers: set[int] = set()
    for header, marks in table.format.unfinished.items():
        if (column := find_column(table.headers, header)) is not None:
            mark = re.compile(rf"\s*'?(?:{marks})\s*", re.IGNORECASE)
            numbers.update(row.number for row in rows if mark.fullmatch(row.cells[column]))
    return numbers - table.choices.keep_rows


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
    if len(external_id := "-".join(parts)) > LONGEST_NAME:
        raise InputError(
            "Row {row}: an id can have {limit} characters at most.",
            row=row.number,
            limit=LONGEST_NAME,
        )
    return external_id or str(row.number)
