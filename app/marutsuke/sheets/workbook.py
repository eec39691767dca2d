"""Excel workbooks, read into the text that their cells hold."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from xml.parsers import expat

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from marutsuke.errors import InputError
from marutsuke.sheets.grid import Row, filled_rows
from marutsuke.sheets.workbook_size import check_sheets, unpack

ZIP_SIGNATURE = b"PK\x03\x04"
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
XLSX_PART = "xl/workbook.xml"
MAIN_PARTS = {XLSX_PART, "xl/workbook.bin", "content.xml"}


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_SIGNATURE, OLD_OFFICE_SIGNATURE))


class Workbook:
    def __init__(self, data: bytes) -> None:
        with reading():
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                # calamine would read xls, xlsb and ods too, but they cannot be measured first.
                kinds = MAIN_PARTS.intersection(archive.namelist())
                if kinds != {XLSX_PART} or not data.startswith(ZIP_SIGNATURE):
                    raise zipfile.BadZipFile
                parts = unpack(archive)
            with ThreadPoolExecutor(1) as beside:  # calamine works without holding the GIL.
                opening = beside.submit(CalamineWorkbook.from_filelike, io.BytesIO(data))
                check_sheets(parts)
            self._book = opening.result()
        self.sheets = [
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]

    def rows(self, name: str) -> list[Row]:
        with reading():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        # An answer that Excel took for a formula shows as #NAME?, and must not pass for a blank.
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = filled_rows([it if type(it) is str else _text(it) for it in row] for row in values)
        for row in rows:
            if "\0" in "".join(row.cells):
                raise InputError("Row {row} holds a control code. Retype it.", row=row.number)
        return rows


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case float():
            return str(int(value)) if value.is_integer() else f"{value:.15g}"
        case CellError():
            return value.value
        case _:
            return str(value)


@contextmanager
def reading() -> Iterator[None]:
    try:
        yield
    except (
        CalamineError,
        expat.ExpatError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        RuntimeError,
        ValueError,
    ):
        raise InputError(
            "The file is not an xlsx workbook, or it is damaged or has a password. "
            "Save it as xlsx or CSV, without a password."
        ) from None
