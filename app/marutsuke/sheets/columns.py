"""Which columns hold a question's ids, answers and scores, and a first guess at that."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from marutsuke.errors import InputError
from marutsuke.sheets.headers import Role, fold, mostly_ids, names_score, role_of, subject_of
from marutsuke.sheets.layout import SAMPLE_ROWS
from marutsuke.sheets.table import Row, Table

MAX_QUESTIONS_IN_ROWS = 200
_NUMBER_OR_DATE = re.compile(r"(?:[\d\s.,:/+%-]|(?<=\d)[TZ])*")


@dataclass(frozen=True)
class Columns:
    """Positions in a table's rows, from 0: headers can repeat."""

    ids: tuple[int, ...]  # Several, such as 年, 組 and 番号, are joined by "-". Empty: row numbers.
    answer: int
    name: int | None = None
    scores: Mapping[str, int] = field(default_factory=dict)  # By item key.
    outside: tuple[int, ...] = ()  # Another grader's numbers.
    only: tuple[int, str] | None = None  # Keeps the rows that have this value in this column.


@dataclass(frozen=True)
class SheetQuestion:
    title: str
    columns: Columns


def select_rows(table: Table, only: tuple[int, str] | None) -> list[Row]:
    if only is None:
        return table.rows
    column, value = only
    return [row for row in table.rows if row.cells[column].strip() == value]


def guess_questions(table: Table) -> list[SheetQuestion]:
    """The questions that a table seems to hold, without scores. Empty if no column has answers."""
    roles = [role_of(header) for header in table.headers]
    ids = _id_columns(table, roles)
    name = next((at for at in _having(roles, Role.NAME) if at not in ids), None)
    questions = [
        SheetQuestion(table.headers[answer], Columns(ids, answer, name))
        for answer in _answer_columns(table, roles, ids)
    ]
    if len(questions) == 1:
        for column in _having(roles, Role.QUESTION):
            if by_row := _split_by(table, column, questions[0].columns):
                return by_row
    return questions


def require_questions(table: Table) -> list[SheetQuestion]:
    """`guess_questions`, for callers that have nobody to ask which column holds the answers."""
    if questions := guess_questions(table):
        return questions
    raise InputError(
        "No column of answers was found among: {columns}. Name it “answer” or “解答”.",
        columns=", ".join(table.headers),
    )


def guess_score_columns(table: Table, columns: Columns, items: Mapping[str, str]) -> dict[str, int]:
    """The column for each item (given as key and title) that seems to have one, by item key."""
    taken = {*columns.ids, columns.answer, columns.name}
    free = {at: table.headers[at] for at in _columns_near(table, columns.answer) if at not in taken}
    question = subject_of(table.headers[columns.answer])
    found = {}
    for key, title in items.items():
        names = {fold(key), fold(title)} - {""}
        subjects = names | {question + name for name in names}
        matches = [at for at, it in free.items() if fold(it) in names or subject_of(it) in subjects]
        if not matches and len(items) == 1:
            matches = _total_columns(table, free, question)
        if matches:
            found[key] = matches[0]
            del free[matches[0]]
    return found


def _columns_near(table: Table, answer: int) -> list[int]:
    """Where a question's scores may be. Under repeated headers, only before the next question."""
    width = len(table.headers)
    repeats = [at for at, header in enumerate(table.headers) if header == table.headers[answer]]
    if len(repeats) == 1:
        return [*range(answer, width), *range(answer)]
    return list(range(answer, next((at for at in repeats if at > answer), width)))


def _total_columns(table: Table, free: Mapping[int, str], question: str) -> list[int]:
    scores = {at: subject_of(header) for at, header in free.items() if names_score(header)}
    own = [at for at, subject in scores.items() if subject == question]
    if own or len({it.columns.answer for it in guess_questions(table)}) > 1:
        return own  # Beside several questions, a bare "Score" is their sum.
    return [at for at, subject in scores.items() if not subject]


def _id_columns(table: Table, roles: list[Role | None]) -> tuple[int, ...]:
    def first(role: Role) -> tuple[int, ...]:
        return tuple(at for at in _having(roles, role) if any(_values(table, at)))[:1]

    # A "No." at the far left counts rows; the 番号 that goes with 組 follows it.
    group = first(Role.YEAR) + first(Role.CLASS)
    seats = [at for at in _having(roles, Role.SEAT) if group and at > group[-1]]
    seat = tuple(seats[:1]) or first(Role.SEAT)
    choices = [first(Role.STUDENT_ID), first(Role.ID), group + seat if group and seat else ()]
    if named := next(filter(None, [*choices, first(Role.ACCOUNT), seat]), None):
        return named
    used = [at for at in range(len(roles)) if any(_values(table, at))]
    if (
        len(used) > 1
        and roles[used[0]] in (None, Role.NAME)
        and mostly_ids(_values(table, used[0]))
    ):
        return (used[0],)
    return ()


def _answer_columns(table: Table, roles: list[Role | None], ids: tuple[int, ...]) -> list[int]:
    if named := _having(roles, Role.ANSWER):
        return named
    return [
        at
        for at, role in enumerate(roles)
        if role is Role.NUMBERED_QUESTION
        or (role is None and at not in ids and _has_text(table, at))
    ]


def _split_by(table: Table, column: int, columns: Columns) -> list[SheetQuestion]:
    """A question for each value in the column. Blank is a value too, so that no row is lost."""
    counts = Counter(row.cells[column].strip() for row in table.rows)
    if not any(counts) or len(counts) > MAX_QUESTIONS_IN_ROWS:
        return []
    return [
        SheetQuestion(
            value or table.headers[columns.answer], replace(columns, only=(column, value))
        )
        for value in counts
    ]


def _having(roles: list[Role | None], role: Role) -> list[int]:
    return [at for at, found in enumerate(roles) if found is role]


def _values(table: Table, column: int) -> list[str]:
    return [row.cells[column].strip() for row in table.rows[:SAMPLE_ROWS]]


def _has_text(table: Table, column: int) -> bool:
    """Numbers and dates are answers only under a header that is plainly a question."""
    is_asked = table.headers[column].endswith(("?", "？", "。"))
    return is_asked or not all(_NUMBER_OR_DATE.fullmatch(row.cells[column]) for row in table.rows)
