"""Tables for people to open in a spreadsheet, where students' text has to stay text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

import xlsxwriter

from marutsuke.errors import InputError

Value = str | float | None

EXCEL_CELL_CHARACTERS = 32_767
NARROWEST, WIDEST = 8, 80
WIDTH_SAMPLE_ROWS = 200
_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def write_xlsx(headers: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    table = [headers, *rows]
    file = io.BytesIO()
    # In memory, so that no answer is left behind in a temporary folder.
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        heading = workbook.add_format({"bold": True, "bottom": 1, "bg_color": "#F2F2F2"})
        # With the text format, a cell stays text even after someone edits it.
        text = workbook.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        number = workbook.add_format({"valign": "top"})
        for row, values in enumerate(table):
            for column, value in enumerate(values):
                if isinstance(value, str):
                    _check_length(value, row, headers[column])
                    sheet.write_string(row, column, value, text if row else heading)
                elif value is not None:
                    sheet.write_number(row, column, value, number)
        for column in range(len(headers)):
            widest = max(_width(values[column]) for values in table[:WIDTH_SAMPLE_ROWS])
            sheet.set_column(column, column, min(max(widest + 3, NARROWEST), WIDEST))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table) - 1, len(headers) - 1)
    return file.getvalue()


def write_csv(headers: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    """UTF-8 with a byte-order mark, without which Japanese Excel reads it as cp932."""
    file = io.StringIO()
    # Quoting all text also keeps a formula after a ";" inside its cell where that is the separator.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_csv_value, values) for values in (headers, *rows))
    return file.getvalue().encode("utf-8-sig")


def write_verbatim_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """For a file that goes back to the program that wrote it. The caller deals with formulas."""
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode("utf-8-sig")


def starts_formula(text: str) -> bool:
    return _FORMULA_START.match(text) is not None


def _csv_value(value: Value) -> Value:
    if isinstance(value, str):
        return f"'{value}" if starts_formula(value) else value
    if value is None:
        return None
    return int(value) if float(value).is_integer() else round(float(value), 10)


def _check_length(text: str, row: int, header: str) -> None:
    if len(text) > EXCEL_CELL_CHARACTERS:
        raise InputError(
            "Row {row}, column “{column}” is too long for an Excel cell. Export as CSV instead.",
            row=row + 1,
            column=header,
        )


def _width(value: Value) -> int:
    """About how many digits wide the value is. A Japanese character takes two."""
    if not isinstance(value, str):
        return 0
    return sum(2 if unicodedata.east_asian_width(it) in "WF" else 1 for it in value[:WIDEST])
