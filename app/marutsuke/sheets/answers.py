"""The one reader: a question's answers from a table in any format, once its columns are known."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from marutsuke.errors import InputError
from marutsuke.sheets.columns import Columns, check_columns
from marutsuke.sheets.grid import LONGEST_ANSWER, LeftOut
from marutsuke.sheets.markup import plain_text
from marutsuke.sheets.roll import Roll, Student, take_roll
from marutsuke.sheets.scores import Cell, read_points
from marutsuke.sheets.table import Row, Table

Levels = Mapping[str, Sequence[float]]
"""The points that each item allows, by its key."""


class SheetAnswer(NamedTuple):
    external_id: str
    text: str | None  # None if the student handed nothing in.
    name: str | None
    scores: dict[str, float]  # By item key. An ungraded item is absent.
    outside: dict[str, float]  # By header. An empty cell is absent.
    row: int


class Asked(NamedTuple):
    """The students who were given a question, and what each wrote."""

    students: list[Student]
    texts: list[str | None]


class Reader:
    """Reads a table's questions one after another, working out what they share only once."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._rolls: dict[object, Roll] = {}
        self._asked: dict[object, Asked] = {}
        self._groups: dict[int, defaultdict[str, list[Row]]] = {}

    @property
    def left_out(self) -> list[LeftOut]:
        """Every row that holds something and gave no answer to the questions read so far."""
        passed_over = (each for roll in self._rolls.values() for each in roll.left_out)
        by_number = {each.row.number: each for each in (*self.table.left_out, *passed_over)}
        return [by_number[number] for number in sorted(by_number)]

    def roll(self, columns: Columns) -> Roll:
        check_columns(self.table, columns)
        # In an LMS's file a row is a whole attempt, which is chosen before its questions are.
        only = columns.only if self.table.format.prompt is None else None
        key = columns.ids, columns.name, only
        if key not in self._rolls:
            self._rolls[key] = take_roll(self.table, self.rows(only), columns.ids, columns.name)
        return self._rolls[key]

    def rows(self, only: tuple[int, str] | None) -> list[Row]:
        if only is None:
            return self.table.rows
        column, value = only
        if column not in self._groups:
            self._groups[column] = defaultdict(list)
            for row in self.table.rows:
                self._groups[column][row.cells[column].strip()].append(row)
        return self._groups[column][value]

    def asked(self, columns: Columns) -> Asked:
        """Leaves out the students who drew other questions: that is neither blank nor zero."""
        everyone = self.roll(columns).students
        key = columns.ids, columns.name, columns.answer, columns.only, columns.also
        if key not in self._asked:
            self._asked[key] = self._ask(everyone, columns)
        return self._asked[key]

    def answers(self, columns: Columns, levels: Levels | None = None) -> list[SheetAnswer]:
        """Every answer, or an error for the first bad cell."""
        students, texts = self.asked(columns)
        outside = {self.table.headers[column]: column for column in columns.outside}
        scores = self._numbers(students, columns.scores, levels or {})
        return [
            SheetAnswer(student.external_id, text, student.name, given, other, student.row.number)
            for student, text, given, other in zip(
                students, texts, scores, self._numbers(students, outside, {}), strict=True
            )
        ]

    def _ask(self, everyone: list[Student], columns: Columns) -> Asked:
        asked = Asked([], [])
        if columns.only is None:
            self._collect(asked, self._given(everyone, columns.answer), columns.answer)
            return asked
        first, value = columns.only
        waiting = everyone
        for naming, answer in ((first, columns.answer), *columns.also):
            met = [it for it in waiting if it.row.cells[naming].strip() == value]
            waiting = [it for it in waiting if it.row.cells[naming].strip() != value]
            self._collect(asked, met, answer)
        return asked

    def _numbers(
        self, students: Sequence[Student], columns: Mapping[str, int], levels: Levels
    ) -> list[dict[str, float]]:
        numbers: list[dict[str, float]] = [{} for _ in students]
        for key, column in columns.items():
            known: dict[str, float | None] = {}
            for found, (_, _, row) in zip(numbers, students, strict=True):
                if (text := row.cells[column]) not in known:
                    cell = Cell(text, row.number, self.table.headers[column])
                    known[text] = read_points(cell, levels.get(key))
                if (points := known[text]) is not None:
                    found[key] = points
        return numbers

    def _given(self, students: list[Student], answer: int) -> list[Student]:
        signs = [answer + offset for offset in self.table.format.drawn]
        if not signs or max(signs) >= len(self.table.headers):
            return students
        return [it for it in students if any(it.row.cells[at].strip() for at in signs)]

    def _collect(self, asked: Asked, students: list[Student], column: int) -> None:
        form = self.table.format
        cells = [student.row.cells[column] for student in students]
        if form.html:
            cells = list(map(plain_text, cells, (it.external_id for it in students)))
        if max(map(len, cells), default=0) > LONGEST_ANSWER:
            longest = max(range(len(cells)), key=lambda at: len(cells[at]))
            raise InputError(
                "Row {row}, column “{column}”: an answer can have {limit} characters at most.",
                row=students[longest].row.number,
                column=self.table.headers[column],
                limit=f"{LONGEST_ANSWER:,}",
            )
        asked.students.extend(students)
        asked.texts.extend(
            [form.blanks.get(it.strip(), it) for it in cells] if form.blanks else cells
        )


def read_answers(table: Table, columns: Columns, levels: Levels | None = None) -> list[SheetAnswer]:
    if answers := Reader(table).answers(columns, levels):
        return answers
    raise InputError("No row of the file belongs to the chosen question.")
