"""Where a question's scores are, and what it is out of."""

import re
from collections import Counter
from collections.abc import Mapping

from marutsuke.sheets.columns import Columns
from marutsuke.sheets.formats import find_column
from marutsuke.sheets.headers import fold, names_score, subject_of
from marutsuke.sheets.layout import SAMPLE_ROWS
from marutsuke.sheets.scores import Mark, Number, format_points, parse_score, shorten
from marutsuke.sheets.table import Row, Table

_WORTH = re.compile(r"[(（\[]\s*(\d+(?:\.\d+)?)\s*(?:点|points?|pts?|marks?)\s*[)）\]]", re.I)


def guess_score_columns(
    table: Table, columns: Columns, items: Mapping[str, str], alone: bool = True
) -> dict[str, int]:
    """The column for each item (given as key and title) that seems to have one, by item key.

    `alone` says that no other column holds answers. If one does, a bare "Score" is their sum.
    """
    if table.format.score:
        column = table.format.score.find(table.headers, columns.answer)
        return dict.fromkeys(items, column) if column is not None and len(items) == 1 else {}
    taken = {*columns.ids, columns.answer, columns.name}
    free = {at: table.headers[at] for at in _columns_near(table, columns.answer) if at not in taken}
    question = subject_of(table.headers[columns.answer])
    found = {}
    for key, title in items.items():
        names = {fold(key), fold(title)} - {""}
        if not alone and len(items) == 1:
            names = {name for name in names if subject_of(name)}
        subjects = names | {question + name for name in names}
        matches = [at for at, it in free.items() if fold(it) in names or subject_of(it) in subjects]
        if not matches and len(items) == 1:
            matches = _total_columns(free, question, alone)
        if matches:
            found[key] = matches[0]
            del free[matches[0]]
    return found


def guess_maximum(table: Table, columns: Columns) -> float | None:
    """A question's full marks, if the file states them. The highest score given is no evidence."""
    form = table.format
    stated = _WORTH.findall(table.headers[columns.answer])
    if form.maximum and (column := find_column(table.headers, form.maximum)) is not None:
        stated = [table.rows[0].cells[column]]
    elif form.score and (column := form.score.find(table.headers, columns.answer)) is not None:
        out_of = (row.cells[column].partition("/")[2] for row in table.rows[:SAMPLE_ROWS])
        stated = [table.headers[column], *out_of, *stated]
    numbers = (score.value for score in map(parse_score, stated) if isinstance(score, Number))
    return next((number for number in numbers if 0 < number <= 10_000), None)


def score_distribution(rows: list[Row], column: int) -> list[tuple[str, int]]:
    """Each score in a column and its count: numbers, marks, other text, then "" for ungraded."""
    counts: Counter[tuple[int, float, str]] = Counter()
    for text, count in Counter(row.cells[column] for row in rows).items():
        counts[_ranked_label(text)] += count
    return [(label, count) for (_, _, label), count in sorted(counts.items())]


def _ranked_label(text: str) -> tuple[int, float, str]:
    match parse_score(text):
        case Number(value):
            return 0, value, format_points(value)
        case Mark() as mark:
            return 1, -list(Mark).index(mark), mark.value
        case str() as other:
            return 2, 0, shorten(other)
        case None:
            return 3, 0, ""


def _columns_near(table: Table, answer: int) -> list[int]:
    """Where a question's scores may be. Under repeated headers, only before the next question."""
    width = len(table.headers)
    repeats = [at for at, header in enumerate(table.headers) if header == table.headers[answer]]
    if len(repeats) == 1:
        return [*range(answer, width), *range(answer)]
    return list(range(answer, next((at for at in repeats if at > answer), width)))


def _total_columns(free: Mapping[int, str], question: str, alone: bool) -> list[int]:
    scores = {at: subject_of(header) for at, header in free.items() if names_score(header)}
    own = [at for at, subject in scores.items() if subject == question]
    return own or [at for at, subject in scores.items() if alone and not subject]
