"""Measures a workbook before it is loaded.

calamine allocates a sheet's whole rectangle and copies a shared string into every cell that uses
it. A file of a few kilobytes can so ask for more memory than there is, which ends the process.
"""

from functools import lru_cache
from string import digits
from typing import NamedTuple
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from marutsuke.errors import TooLargeError
from marutsuke.sheets.grid import (
    MAX_CELLS,
    MAX_COLUMNS,
    MAX_FILE_BYTES,
    MAX_MARGIN_ROWS,
    MAX_ROWS,
    MEGABYTE,
    check_area,
    check_row_count,
)
from marutsuke.sheets.workbook_outline import outline, string_lengths

MAX_UNPACKED_BYTES = 4 * MAX_FILE_BYTES


class Parts(NamedTuple):
    strings: list[bytes]
    sheets: list[bytes]


def unpack(archive: ZipFile) -> Parts:
    """If this passes, the workbook can be opened. Its sheets have to pass `check_sheets`."""
    _check_bytes(sum(member.file_size for member in archive.infolist()))
    strings, sheets, unpacked = [], [], 0
    for member in archive.infolist():
        part = read_member(archive, member, MAX_UNPACKED_BYTES + 1 - unpacked)
        unpacked += len(part)
        _check_bytes(unpacked)
        if member.filename.lower().endswith("sharedstrings.xml"):
            strings.append(part)
        elif b"sheetData" in part:  # A sheet's part may have any name.
            sheets.append(part)
    if len(strings) > 1:
        raise BadZipFile
    # An empty string is five bytes of XML, and five times that once loaded.
    check_area(columns=0, cells=sum(it.count(b"<si") + it.count(b":si") for it in strings))
    return Parts(strings, sheets)


def check_sheets(parts: Parts) -> None:
    if not _plainly_fits(*parts):
        meter = _Meter()
        for part in (*parts.strings, *parts.sheets):
            meter.measure(part)


def read_member(archive: ZipFile, member: ZipInfo, most: int) -> bytes:
    """What is there, whatever size it claims to have, up to `most` bytes."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile  # zipfile unpacks the other methods without a limit.
    member.file_size = most + 1
    with archive.open(member) as file:
        return file.read(most)


def _plainly_fits(strings: list[bytes], sheets: list[bytes]) -> bool:
    lengths = string_lengths(strings[0]) if strings else []
    cells = copied = 0
    for sheet in sheets:
        found = None if lengths is None else outline(sheet, lengths)
        if found is None or found.height > MAX_ROWS:
            return False
        width = _column_number(found.last_column)
        cells, copied = cells + found.height * width, copied + found.copied
        if width > MAX_COLUMNS or cells > MAX_CELLS or copied > MAX_UNPACKED_BYTES:
            return False
    return True


def _check_bytes(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TooLargeError(
            "The workbook unpacks to more than {limit} MB. Copy the answers to a new file.",
            limit=MAX_UNPACKED_BYTES // MEGABYTE,
        )


class _Meter:
    """Follows the parts' XML, and raises as soon as the cells seen so far are too much."""

    def __init__(self) -> None:
        self.string_lengths: list[int] = []
        self.copied = 0  # Characters of shared strings, once for each cell that uses them.
        self.earlier_cells = 0
        self.height = self.width = self.filled_rows = 0
        self.row = self.column = 0
        self.tag = ""
        self.is_shared = False

    def measure(self, part: bytes) -> None:
        self.earlier_cells += self.height * self.width
        self.height = self.width = self.filled_rows = self.row = 0
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._open
        parser.CharacterDataHandler = self._read
        parser.Parse(part, True)

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        self.tag = tag = name.rpartition(":")[2]
        if tag == "c":
            self.is_shared = attributes.get("t") == "s"
            reference = attributes.get("r", "")
            letters = reference.rstrip(digits)
            self.column = _column_number(letters) or self.column + 1
            self.row = int(reference[len(letters) :] or self.row)
        elif tag in ("v", "is"):  # Cells that are only formatted take no room.
            if self.row > self.height or self.column > self.width:
                self._grow()
        elif tag == "row":
            self.row, self.column = int(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.string_lengths.append(0)

    def _grow(self) -> None:
        self.filled_rows += self.row > self.height
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        check_row_count(self.filled_rows - MAX_MARGIN_ROWS)
        check_area(self.width, self.earlier_cells + self.height * self.width)

    def _read(self, text: str) -> None:
        if self.tag == "v" and self.is_shared and text.strip():
            self.copied += self.string_lengths[int(text)]
            _check_bytes(self.copied)
        elif self.tag == "t" and self.string_lengths and not self.row:
            self.string_lengths[-1] += len(text)


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    """1 for A, 27 for AA. Four letters are past every limit already."""
    number = 0
    for letter in letters[:4].upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
