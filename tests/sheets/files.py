"""Small files, as teachers' programs write them."""

import io
import zipfile

import xlsxwriter

from marutsuke.sheets.table import read_table


def table_of(text, **options):
    return read_table(text.encode(), **options)


def cells_of(table):
    return [row.cells for row in table.rows]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def part_of(data, name="xl/worksheets/sheet1.xml"):
    return zipfile.ZipFile(io.BytesIO(data)).read(name).decode()


def with_part(data, content, name="xl/worksheets/sheet1.xml"):
    source, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for other in source.namelist():
            if other != name:
                archive.writestr(other, source.read(other))
        archive.writestr(name, content)
    return file.getvalue()
