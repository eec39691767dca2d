"""The workbook in which someone grades offline: a row for each task, and a column for each item.

It may come back sorted, with columns moved or added, in another language's page, or as CSV.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from marutsuke.errors import InputError
from marutsuke.questions.rubrics import RubricItem, StoredRubric
from marutsuke.review.schemas import Claims, TaskOut
from marutsuke.sheets.export import Value, write_xlsx
from marutsuke.sheets.scores import Cell, format_points, parse_score
from marutsuke.sheets.table import Row, read_table
from marutsuke.web.language import LANGUAGES, Translate, translations

_CODE = re.compile(r"T([1-9][0-9]{0,8})v([1-9][0-9]{0,8})")
"""A task's id and its rubric's version. Excel reads it as neither a number nor a date."""
_NOT_ASKED = "—"


@dataclass(frozen=True)
class FilledRow:
    number: int
    task_id: int
    rubric_version: int
    text: str
    cells: dict[str, Cell]
    """The score cells that are filled in, by item key."""
    comment: str


def write_sheet(claims: Claims, rubric: StoredRubric, _: Translate) -> bytes:
    task, text, comment = _headings(_)
    headers = [task, text, _("Students"), *map(_item_heading, rubric.items), comment]
    rows = (
        [
            f"T{each.id}v{claims.rubric_version}",
            each.text,
            each.count,
            *(_prefilled(each, item) for item in rubric.items),
            "",
        ]
        for each in claims.tasks
    )
    return write_xlsx(headers, rows)


def read_sheet(data: bytes, rubric: StoredRubric) -> list[FilledRow]:
    header, *rows = _from_header(read_table(data, header_row=0).rows)
    names = [name.strip() for name in header.cells]
    task, text, comment = (
        _column(names, (name in wordings for name in names)) for wordings in _known_headings()
    )
    items = {
        item: _column(names, (name.startswith(f"[{item.key}] ") for name in names))
        for item in rubric.items
    }
    if not any(column is not None for column in items.values()):
        raise InputError(
            "The scores need their headings, such as “{heading}”.",
            heading=_item_heading(rubric.items[0]),
        )

    def cell(row: Row, column: int | None) -> str:
        return "" if column is None else row.cells[column]

    filled = []
    for row in rows:
        cells = {
            item.key: Cell(cell(row, column), row.number, item.name)
            for item, column in items.items()
            if parse_score(cell(row, column)) is not None
        }
        if code := _CODE.fullmatch(cell(row, task).strip()):
            ids = int(code[1]), int(code[2])
            remark = cell(row, comment).strip()
            filled.append(FilledRow(row.number, *ids, cell(row, text), cells, remark))
        elif cells and cell(row, text).strip():
            raise InputError("Row {row} has scores, but its task code is lost.", row=row.number)
    _check_once_each(filled)
    return filled


def _headings(_: Translate) -> tuple[str, str, str]:
    return _("Task code"), _("Answer"), _("Comment")


def _known_headings() -> list[tuple[str, ...]]:
    """Each heading in every language."""
    return list(zip(*(_headings(translations(code).gettext) for code in LANGUAGES), strict=True))


def _item_heading(item: RubricItem) -> str:
    points = [format_points(level.points) for level in item.levels]
    choices = " / ".join(points if len(points) <= 6 else [*points[:2], "…", points[-1]])
    return " ".join(filter(None, (f"[{item.key}]", item.title, f"({choices})")))


def _prefilled(task: TaskOut, item: RubricItem) -> Value:
    """Most answers earn no deduction, and an empty cell never means 0."""
    if item.key not in task.items:
        return _NOT_ASKED
    return 0 if item.deduction else None


def _from_header(rows: Sequence[Row]) -> Sequence[Row]:
    task_headings = _known_headings()[0]
    for index, row in enumerate(rows):
        if any(name.strip() in task_headings for name in row.cells):
            return rows[index:]
    raise InputError("This is not a file of answers taken offline: it has no task codes.")


def _column(names: Sequence[str], matches: Iterable[bool]) -> int | None:
    found = [column for column, match in enumerate(matches) if match]
    if len(found) > 1:
        raise InputError("Two columns are headed “{name}”. Delete one.", name=names[found[0]])
    return found[0] if found else None


def _check_once_each(rows: Sequence[FilledRow]) -> None:
    uses = Counter(row.task_id for row in rows)
    if repeated := next((row.task_id for row in rows if uses[row.task_id] > 1), None):
        first, second, *_ = (row.number for row in rows if row.task_id == repeated)
        raise InputError(
            "Rows {first} and {second} have the same task code.", first=first, second=second
        )
