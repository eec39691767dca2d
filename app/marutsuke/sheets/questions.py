"""The questions that a table holds, and what it says about each."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from marutsuke.errors import InputError, TooLargeError
from marutsuke.sheets.answer_columns import answer_columns
from marutsuke.sheets.columns import Columns
from marutsuke.sheets.formats import MOODLE_GRADES_REPORT, SHEET, Numbered, has_all
from marutsuke.sheets.headers import Role, subject_of
from marutsuke.sheets.identity import guess_ids, guess_name, roles_in
from marutsuke.sheets.markup import plain_text
from marutsuke.sheets.score_columns import guess_maximum
from marutsuke.sheets.scores import shorten
from marutsuke.sheets.table import Table

MAX_QUESTIONS = 200
LONGEST_TITLE = 120


@dataclass(frozen=True)
class SheetQuestion:
    title: str
    label: str
    """Its whole text, by which it is found in a later file. No two in a table have the same."""
    columns: Columns
    prompt: str = ""
    reference: str = ""
    max_points: float | None = None


def guess_questions(table: Table, known_ids: Collection[str] = ()) -> list[SheetQuestion]:
    """The questions that a table seems to hold, without scores. Empty if no column has answers."""
    unknown = table.format is SHEET and not table.choices.format
    if unknown and has_all(MOODLE_GRADES_REPORT, table.headers):
        raise InputError(
            "This is Moodle's Grades report, which holds no answers. In the quiz, choose "
            "Results, then Responses, and download that table."
        )
    ids = guess_ids(table, known_ids)
    name = guess_name(table, ids)
    wide = [Columns(ids, answer, name) for answer in answer_columns(table, ids)]
    found = _by_prompt(table, wide) if table.format.prompt else _by_row(table, wide)
    if len(found) > MAX_QUESTIONS:
        raise TooLargeError("A file can hold {count} questions at most.", count=MAX_QUESTIONS)
    uses: Counter[str] = Counter()
    questions = []
    for question in (describe_question(table, columns) for columns in found):
        title, label = question.title, question.label
        uses[label] += 1
        suffix = f" ({uses[label]})" if uses[label] > 1 else ""
        questions.append(replace(question, title=title + suffix, label=label + suffix))
    return questions


def require_questions(table: Table, known_ids: Collection[str] = ()) -> list[SheetQuestion]:
    """`guess_questions`, for callers that have nobody to ask which column holds the answers."""
    if questions := guess_questions(table, known_ids):
        return questions
    if table.format.answers:
        raise InputError(
            "This looks like an LMS's export, but its column of answers is missing or has moved. "
            "Download it again with the students' text, or choose the column yourself."
        )
    raise InputError(
        "No column of answers was found among: {columns}. Name it “answer” or “解答”.",
        columns=", ".join(table.headers),
    )


def describe_question(table: Table, columns: Columns) -> SheetQuestion:
    header, form = table.headers[columns.answer], table.format
    asked = columns.only[1] if columns.only else ""
    prompt = asked if form.prompt else ""
    if form.prompt_in_header and (match := re.fullmatch(form.prompt_in_header, header, re.DOTALL)):
        prompt = plain_text(match[1]) if form.html else match[1]
    label = " ".join((asked or prompt or header).split())
    # With a sheet for each question, all may be headed just "answer".
    by_sheet = len(table.sheets) > 1 and not subject_of(label)
    return SheetQuestion(
        title=shorten(label, LONGEST_TITLE) or "?",
        label=f"{table.sheet}: {label}" if by_sheet else label,
        columns=columns,
        prompt=prompt,
        reference=_reference(table, columns),
        max_points=guess_maximum(table, columns),
    )


def _by_row(table: Table, wide: list[Columns]) -> list[Columns]:
    """A row for each student and question. Blank is a question too, so that no row is lost."""
    naming = [at for at, role in enumerate(roles_in(table)) if role is Role.QUESTION]
    for column in naming if len(wide) == 1 else ():
        values = _distinct(table, column)
        if any(values) and len(values) <= MAX_QUESTIONS:
            return [replace(wide[0], only=(column, value)) for value in values]
    return wide


def _by_prompt(table: Table, wide: list[Columns]) -> list[Columns]:
    """Random questions share columns, and one of them may turn up in several."""
    questions: list[Columns] = []
    random: dict[str, int] = {}
    for columns in wide:
        column = _column_of(table, table.format.prompt, columns)
        prompts = [] if column is None else _distinct(table, column)
        prompts = [prompt for prompt in prompts if prompt and prompt not in table.format.blanks]
        if column is None or not prompts:
            questions.append(columns)
            continue
        for prompt in prompts:
            at = random.get(prompt)
            if at is not None and not _ever_together(table, questions[at], column):
                also = (*questions[at].also, (column, columns.answer))
                questions[at] = replace(questions[at], also=also)
            elif len(questions) <= MAX_QUESTIONS:
                random[prompt] = len(questions)
                questions.append(replace(columns, only=(column, prompt)))
    return questions


def _ever_together(table: Table, columns: Columns, column: int) -> bool:
    """A text that one student met twice, such as "Explain.", belongs to two questions."""
    first, prompt = columns.only or (column, "")
    places = [first, *(at for at, _ in columns.also)]
    rows = (row.cells for row in table.rows if row.cells[column].strip() == prompt)
    return any(cells[at].strip() == prompt for cells in rows for at in places)


def _reference(table: Table, columns: Columns) -> str:
    column = _column_of(table, table.format.reference, columns)
    if column is None:
        return ""
    at, asked = columns.only or (column, None)
    rows = (row.cells for row in table.rows if asked in (None, row.cells[at].strip()))
    texts = set(map(str.strip, (cells[column] for cells in rows))) - table.format.blanks.keys()
    return texts.pop() if len(texts) == 1 else ""


def _column_of(table: Table, numbered: Numbered | None, columns: Columns) -> int | None:
    return numbered.find(table.headers, columns.answer) if numbered else None


def _distinct(table: Table, column: int) -> list[str]:
    return list(dict.fromkeys(row.cells[column].strip() for row in table.rows))
