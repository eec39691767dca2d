"""Where the table is in a sheet: under the titles, and above the totals and notes."""

from collections.abc import Collection
from itertools import takewhile, zip_longest
from statistics import median_high

from marutsuke.sheets.grid import MAX_MARGIN_ROWS, LeftOut, Row
from marutsuke.sheets.headers import (
    Role,
    count_roles,
    id_form,
    looks_like_id,
    mostly_ids,
    names_summary,
    role_of,
)

SAMPLE_ROWS = 100
NARROW_COLUMNS = 3


def find_header(rows: list[Row]) -> Row | None:
    """The row that names the columns, or None where the answers start without one."""
    usual_width = median_high(len(_filled(row)) for row in rows[:SAMPLE_ROWS])

    def is_wide(row: Row) -> bool:
        return 2 * len(_filled(row)) > usual_width

    def is_answer(row: Row) -> bool:
        start = _id_start(row)
        others = (other for other in rows[:SAMPLE_ROWS] if other is not row)
        return start is not None and is_wide(row) and start in map(_id_start, others)

    def likeness(row: Row) -> tuple[int, bool, bool]:
        known = count_roles(row.cells)  # One known word could be a title, or an answer.
        return known if known > 1 else 0, is_wide(row), ends_at_answers and known > 0

    top = rows[:MAX_MARGIN_ROWS]
    candidates = list(takewhile(lambda row: not is_answer(row), top))
    ends_at_answers = len(candidates) < len(top)
    header = max(candidates, key=likeness, default=None)
    return header if header and any(likeness(header)) else None


def split_at(
    rows: list[Row], header: Row | None, skip: Collection[int] = (), keep: Collection[int] = ()
) -> tuple[Row | None, list[Row], list[LeftOut]]:
    """The whole header, the students' rows, and the others. `skip` and `keep` are row numbers."""
    left_out, body = [], []
    can_repeat = header is not None and len(_filled(header)) > 1
    for row in rows:
        if header and row.number <= header.number:
            left_out += [LeftOut(row, "title")] if row is not header else []
        elif row.number in skip:
            left_out.append(LeftOut(row, "skipped"))
        elif header and can_repeat and row.cells == header.cells:
            left_out.append(LeftOut(row, "header"))
        else:
            body.append(row)
    if header and can_repeat and body and _is_subheader(body[0], header):
        header = _join(header, body.pop(0))
    if header is None or role_of(_filled(header)[0]) is not Role.ANSWER:
        start = _footer_start(body)
        left_out += [LeftOut(row, "footer") for row in body[start:] if row.number not in keep]
        body[start:] = [row for row in body[start:] if row.number in keep]
    return header, body, left_out


def _is_subheader(row: Row, header: Row) -> bool:
    """Whether the row is 解答 and 点数 under 問1 and 問2, with nothing under the id's header."""
    roles = {role_of(cell) for cell in _filled(row)}
    return Role.ANSWER in roles and None not in roles and _indent(row) > _indent(header)


def _join(upper: Row, lower: Row) -> Row:
    names, group = [], ""
    for above, below in zip_longest(upper.cells, lower.cells, fillvalue=""):
        group = above.strip() or group  # Merged cells have their text in the first.
        names.append(f"{group} {below.strip()}" if below.strip() else above)
    return Row(upper.number, names)


def _footer_start(body: list[Row]) -> int:
    """A note can be told from a student only under ids, and a total also in a wide table."""
    start = len(body)
    has_ids = mostly_ids(_filled(row)[0] for row in body[:SAMPLE_ROWS])
    if not (has_ids or (body and len(body[0].cells) > NARROW_COLUMNS)):
        return start
    for index in reversed(range(1, len(body))[-MAX_MARGIN_ROWS:]):
        row = body[index]
        label, *rest = _filled(row)
        is_in_id_column = _indent(row) <= _indent(body[0])
        is_summary = names_summary(label) and not any(map(str.isalpha, "".join(rest)))
        is_note = has_ids and is_in_id_column and not rest and not looks_like_id(label)
        if not (is_summary or is_note):
            break
        # A note must be set off by an empty row or a total, or it may be the end of an answer.
        if is_summary or row.number > body[index - 1].number + 1:
            start = index
    return start


def _id_start(row: Row) -> tuple[int, str] | None:
    """The column and form of the id that a row starts with, if it starts with one."""
    column = _indent(row)
    return (column, id_form(row.cells[column])) if looks_like_id(row.cells[column]) else None


def _indent(row: Row) -> int:
    return next(column for column, cell in enumerate(row.cells) if cell.strip())


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell.strip()]
