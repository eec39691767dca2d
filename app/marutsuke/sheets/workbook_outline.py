"""Bounds on a workbook's size, read at a glance from XML that is written the usual way.

Following every element, as `workbook_size` does, takes longer than loading the workbook. These
functions give None for anything that they are not sure of, and leave it to that.
"""

import re
from typing import NamedTuple

MOST_CELLS = 2_000_000  # `outline` holds a value for each.
_TAG = rb'(?:\s++[\w:]++="[^"<>]*+")*+\s*+/?>'
_STRING = rb"<si>(?:[^<]++|</?t>|</?(?!si)\w++" + _TAG + rb")*+</si>\s*+"
_STRINGS = re.compile(
    rb"(?:<\?xml[^<>]*+>)?\s*+<sst" + _TAG + rb"\s*+(?:" + _STRING + rb")*+(?:</sst>)?\s*+"
)
_UNUSUAL_CELL = re.compile(
    rb'c(?<=[<:]c)(?=[\s/>])(?! r="[A-Z]{1,3}\d{1,7}"(?: s="\d++")?'
    rb'(?: t="s"><v>\d{1,9}</v></c>|(?: t="(?:[nbe]|str|inlineStr)")?/?>))'
)
_COLUMN = re.compile(rb'c r="([A-Z]++)')
_ROW = re.compile(rb'c r="[A-Z]++(\d{1,7})"')
_SHARED = re.compile(rb't="s"><v>(\d{1,9})<')


class Outline(NamedTuple):
    height: int
    last_column: str
    copied: int
    """The bytes of shared strings, once for each cell that uses them."""


def string_lengths(part: bytes) -> list[int] | None:
    if not _STRINGS.fullmatch(part):
        return None
    return list(map(len, part.split(b"</si>")[:-1]))


def outline(sheet: bytes, lengths: list[int]) -> Outline | None:
    if max(sheet.count(b'c r="'), sheet.count(b't="s"')) > MOST_CELLS or _UNUSUAL_CELL.search(
        sheet
    ):
        return None
    uses = list(map(int, _SHARED.findall(sheet)))
    if max(uses, default=-1) >= len(lengths):
        return None
    columns = set(_COLUMN.findall(sheet))
    return Outline(
        height=max(map(int, set(_ROW.findall(sheet))), default=0),
        last_column=max(columns, key=lambda it: (len(it), it), default=b"").decode(),
        copied=sum(map(lengths.__getitem__, uses)),
    )
