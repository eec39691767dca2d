"""A Moodle assignment's grading worksheet, with only its grades and feedback changed."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from marutsuke.errors import ConflictError
from marutsuke.sheets.export import starts_formula, write_verbatim_csv
from marutsuke.sheets.formats import (
    WORKSHEET_FEEDBACK,
    WORKSHEET_GRADE,
    WORKSHEET_MAXIMUM,
    find_column,
)
from marutsuke.sheets.scores import Number, format_points, parse_score

# The class tells a paragraph of an earlier export from what the teacher wrote in Moodle.
_OURS = '<p class="marutsuke">{}</p>'
_EARLIER = re.compile(_OURS.format(".*?"), re.DOTALL)


class WorksheetRow(NamedTuple):
    headers: Sequence[str]
    cells: Sequence[str]
    share: float | None
    """The total as a share of full marks. With None the row goes back as it came."""
    feedback: Sequence[str]


def fill_worksheet(rows: Sequence[WorksheetRow]) -> bytes:
    # Uploads may differ in their columns. An empty cell under one would erase what Moodle has.
    kinds = {tuple(row.headers) for row in rows}
    headers = [header for header in rows[0].headers if all(header in kind for kind in kinds)]
    grade, maximum = (find_column(headers, it) for it in (WORKSHEET_GRADE, WORKSHEET_MAXIMUM))
    feedback = find_column(headers, WORKSHEET_FEEDBACK)
    if grade is None or maximum is None:
        raise _no_points()
    filled = []
    for row in rows:
        by_header = dict(zip(row.headers, row.cells, strict=True))
        cells = [*row.cells] if len(kinds) == 1 else [by_header[header] for header in headers]
        if row.share is not None:
            cells[grade] = _grade(row.share, cells[maximum])
            if feedback is not None:
                cells[feedback] = _feedback(cells[feedback], row.feedback)
        filled.append(
            [it if at == grade else _as_text(it, at == feedback) for at, it in enumerate(cells)]
        )
    return write_verbatim_csv([headers, *filled])


def _grade(share: float, maximum: str) -> str:
    """Out of the assignment's own maximum, with the decimal sign that Moodle wrote it with."""
    out_of = parse_score(maximum)
    if not isinstance(out_of, Number):
        raise _no_points()
    grade = format_points(round(share * out_of.value, 5))
    return grade.replace(".", ",") if "," in maximum else grade


def _feedback(theirs: str, paragraphs: Sequence[str]) -> str:
    ours = (_OURS.format(html.escape(it, quote=False).replace("\n", "<br>")) for it in paragraphs)
    return _EARLIER.sub("", theirs) + "".join(ours)


def _as_text(cell: str, is_feedback: bool) -> str:
    """The teacher may open the file in Excel. Of its texts, Moodle takes only the feedback."""
    if cell == "-" or not starts_formula(cell):
        return cell
    return f"<span></span>{cell}" if is_feedback else f"'{cell}"


def _no_points() -> ConflictError:
    return ConflictError("This worksheet has no maximum grade. Set the assignment to use points.")
