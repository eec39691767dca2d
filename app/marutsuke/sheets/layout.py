"""Where the table is in a sheet: under the titles, and above the totals and notes."""

import re
from statistics import median_high

from marutsuke.sheets.grid import MAX_MARGIN_ROWS, Row
from marutsuke.sheets.headers import count_roles, looks_like_id, mostly_ids, names_summary

SAMPLE_ROWS = 100


def find_header(rows: list[Row]) -> Row | None:
    """The row that names the columns, or None where the answers start without one."""
    top = rows[:MAX_MARGIN_ROWS]
    best_named = max(top, key=lambda row: count_roles(row.cells))
    if count_roles(best_named.cells) >= 2:  # One known word could be a title, or an answer.
        return best_named
    usual_width = median_high(len(_filled(row)) for row in rows[:SAMPLE_ROWS])
    first_wide = next((row for row in top if 2 * len(_filled(row)) > usual_width), top[0])
    below = [row for row in top if row.number > first_wide.number]
    if count_roles(first_wide.cells) or not _starts_like(first_wide, below):
        return first_wide
    # The first wide row is an answer, so a header can only be a narrower row just above it.
    above = [row for row in top if row.number < first_wide.number]
    return above[-1] if above and count_roles(above[-1].cells) else None


def find_body(rows: list[Row], header: Row | None) -> list[Row]:
    """The rows under the header, without its repeats and without a footer."""
    if header is None:
        body = list(rows)
    else:
        body = [row for row in rows if row.number > header.number]
        if len(_filled(header)) > 1:
            body = [row for row in body if row.cells != header.cells]
    return body[: _footer_start(body)]


def _footer_start(body: list[Row]) -> int:
    """Only under a column of ids can a footer be told from a student."""
    if not mostly_ids(_filled(row)[0] for row in body[:SAMPLE_ROWS]):
        return len(body)
    start = len(body)
    for index in range(len(body) - 1, max(0, len(body) - MAX_MARGIN_ROWS), -1):
        label, *rest = _filled(body[index])
        is_summary = names_summary(label) and not any(map(_has_letters, rest))
        is_note = not rest and body[index].cells[0] == label and not looks_like_id(label)
        if not (is_summary or is_note):
            break
        # A note must be set off by an empty row or a total, or it may be the end of an answer.
        if is_summary or body[index].number > body[index - 1].number + 1:
            start = index
    return start


def _starts_like(row: Row, others: list[Row]) -> bool:
    """Whether the row starts with an id of the same form as one of the others does."""
    first = _filled(row)[0]
    return looks_like_id(first) and any(
        _form(_filled(other)[0]) == _form(first) for other in others
    )


def _form(cell: str) -> str:
    return "@" if "@" in cell else re.sub(r"\d+", "0", cell.strip())


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell.strip()]


def _has_letters(cell: str) -> bool:
    return any(map(str.isalpha, cell))
