"""A text table that came zipped, as Google Forms sends it."""

import io
import zipfile

from marutsuke.sheets.grid import MAX_FILE_BYTES, check_file_size
from marutsuke.sheets.workbook import MAIN_PARTS, ZIP_SIGNATURE, reading
from marutsuke.sheets.workbook_size import read_member

_TABLES = (".csv", ".tsv", ".txt")


def zipped_tables(data: bytes) -> list[str]:
    """The names of the text tables in a zip file. Any other file, a workbook too, has none."""
    if not data.startswith(ZIP_SIGNATURE):
        return []
    with reading(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
    if MAIN_PARTS.intersection(names):
        return []
    return [it for it in names if it.lower().endswith(_TABLES) and not it.startswith("__MACOSX/")]


def unzip(data: bytes, name: str) -> bytes:
    with reading(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        table = read_member(archive, archive.getinfo(name), MAX_FILE_BYTES + 1)
    check_file_size(len(table))
    return table
