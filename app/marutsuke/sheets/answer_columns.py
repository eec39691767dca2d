"""Which of a table's columns hold answers."""

import re

from xlsxwriter.utility import xl_col_to_name

from marutsuke.sheets.headers import (
    QuestionNumber,
    Role,
    asks_something,
    fold,
    number_in,
    question_number,
    role_of,
    subject_of,
)
from marutsuke.sheets.identity import roles_in
from marutsuke.sheets.scores import parse_score
from marutsuke.sheets.table import Table

_NUMBER_OR_DATE = re.compile(r"(?:[\d\s.,:/+%-]|(?<=\d)[TZ])*")
_COMPANION_WORD = "points|score|feedback|点数|スコア|フィードバック"
_COMPANION = re.compile(f"^(?:{_COMPANION_WORD})|(?:{_COMPANION_WORD})$")


def answer_columns(table: Table, ids: tuple[int, ...]) -> list[int]:
    roles, form, headers = roles_in(table), table.format, table.headers
    free = [at for at in range(len(roles)) if at not in ids and not form.ignores(headers[at])]
    if form.answers:
        return [at for at in free if any(it.find(headers, at) is not None for it in form.answers)]
    named = [at for at in free if roles[at] is Role.ANSWER]
    others = [at for at in free if roles[at] in (Role.NUMBERED_QUESTION, None)]
    # A column called just "answer" is the answer. "問1の解答" leaves room for more questions.
    alone = any(not subject_of(headers[at]) for at in named)
    if form.is_form:
        asked = [at for at in _in_form(table, others) if not alone or _is_quizzed(table, at)]
    elif named:
        asked = [] if alone else _further_questions(table, others, named)
    else:
        asked = _in_sheet(table, others)
    return sorted([*named, *asked])


def _in_form(table: Table, columns: list[int]) -> list[int]:
    """Leaves out each question's points and feedback, and columns with nothing in them at all."""
    titles = set(map(fold, table.headers))

    def is_question(column: int) -> bool:
        title = fold(table.headers[column])
        if (subject := _COMPANION.sub("", title, count=1)) != title and subject in titles:
            return False
        cells = (row.cells[column].strip() for row in table.rows)
        return table.headers[column] != xl_col_to_name(column) or any(cells)

    return list(filter(is_question, columns))


def _is_quizzed(table: Table, column: int) -> bool:
    score, header = table.format.score, table.headers[column]
    scored = score is not None and score.find(table.headers, column) is not None
    return scored or asks_something(header) or _is_numbered_answer(table, column)


def _further_questions(table: Table, columns: list[int], named: list[int]) -> list[int]:
    """Beside "Response 1", "Question 1" is that question's text, and "Question 2" another one."""
    answered = {QuestionNumber(number_in(table.headers[at]), "") for at in named}
    return [
        at
        for at in columns
        if asks_something(table.headers[at])
        or (question_number(table.headers[at]) not in answered and _is_numbered_answer(table, at))
    ]


def _in_sheet(table: Table, columns: list[int]) -> list[int]:
    """Numbers and dates are answers only under a header that is plainly a question.

    "問2 ア" is one, unless there is a "問2", which it could be an item's score of.
    """
    whole = {question_number(table.headers[at]) for at in columns}

    def is_question(column: int) -> bool:
        header = table.headers[column]
        if role_of(header) is Role.NUMBERED_QUESTION or asks_something(header):
            return True
        part = question_number(header)
        if part and not role_of(part.rest) and part._replace(rest="") not in whole:
            return True
        return not all(_NUMBER_OR_DATE.fullmatch(row.cells[column]) for row in table.rows)

    return list(filter(is_question, columns))


def _is_numbered_answer(table: Table, column: int) -> bool:
    """Whether this is "問2" or "問2の理由", not "問2 コメント", and holds more than scores."""
    number = question_number(table.headers[column])
    cells = (parse_score(row.cells[column]) for row in table.rows)
    return bool(number and not role_of(number.rest) and any(isinstance(it, str) for it in cells))
