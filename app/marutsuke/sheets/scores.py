"""What a score cell says. The preview and the import both read it here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from marutsuke.errors import InputError

ROUNDING = 0.005  # A sheet shows a third of a point as 0.33.


class Mark(Enum):
    RIGHT = "○"
    PARTLY = "△"
    WRONG = "×"


_MARKS = {
    **dict.fromkeys("○◯〇⭕", Mark.RIGHT),
    "△": Mark.PARTLY,
    **dict.fromkeys("×✕✖✗❌", Mark.WRONG),
}
_UNGRADED = {"", "-", "ー", "―", "—", "–"}
# Narrower than NFKC, which would read 2² as 22.
_HALF_WIDTH = str.maketrans("０１２３４５６７８９．，／－−＋", "0123456789.,/--+", "\ufe0f\u200b")
_NUMBER = r"[+-]?(?:[0-9]{1,9}(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[+-]?[0-9]{1,2})?"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SCORE = re.compile(rf"({_NUMBER})(?:\s*/\s*({_NUMBER}))?\s*(?:点|pts?|points?)?", re.IGNORECASE)


@dataclass(frozen=True)
class Number:
    value: float
    out_of: float | None = None


@dataclass(frozen=True)
class Cell:
    """A cell's text, and its place for error messages."""

    text: str
    row: int
    column: str


def parse_score(text: str) -> Number | Mark | str | None:
    """A number, a mark, None where nothing is graded, or else the text that is none of these."""
    plain = text.translate(_HALF_WIDTH).strip()
    if plain in _UNGRADED or plain.startswith("-- /"):  # Google Forms writes "-- / 2".
        return None
    if match := _SCORE.fullmatch(plain):
        return Number(*(float(part.replace(",", ".")) for part in match.groups() if part))
    return _MARKS.get(plain, text.strip())


def read_points(cell: Cell, levels: Sequence[float] | None = None) -> float | None:
    """The points in a cell: one of `levels` if they are given, and otherwise any number."""
    score = parse_score(cell.text)
    if score is None:
        return None
    if levels and max(levels) == 0:  # A deduction: its minus is optional, and ○ could mean either.
        score = Number(-abs(score.value)) if isinstance(score, Number) else cell.text
    if isinstance(score, Number):
        return _level_of_number(cell, score, levels) if levels else score.value
    if isinstance(score, Mark) and levels:
        return _level_of_mark(cell, score, sorted(set(levels)))
    raise InputError("Row {row}, column “{column}”: “{value}” is not a number.", **_place(cell))


def format_points(points: float) -> str:
    return f"{points:.10g}"


def _level_of_number(cell: Cell, number: Number, levels: Sequence[float]) -> float:
    if number.out_of is not None and abs(number.out_of - max(levels)) > ROUNDING:
        raise InputError(
            "Row {row}, column “{column}”: “{value}” is not out of {maximum}, as the rubric is.",
            maximum=format_points(max(levels)),
            **_place(cell),
        )
    nearest = min(levels, key=lambda level: abs(level - number.value))
    if abs(nearest - number.value) > ROUNDING:
        raise InputError(
            "Row {row}, column “{column}”: {value} is not on the rubric, which allows {allowed}.",
            allowed=_listed(levels),
            **_place(cell),
        )
    return float(nearest)


def _level_of_mark(cell: Cell, mark: Mark, ascending: list[float]) -> float:
    if mark is not Mark.PARTLY:
        return float(ascending[-1 if mark is Mark.RIGHT else 0])
    if len(ascending) != 3:
        raise InputError(
            "Row {row}, column “{column}”: how many points is {value} worth? "
            "Replace it with one of {allowed}.",
            allowed=_listed(ascending),
            **_place(cell),
        )
    return float(ascending[1])


def _listed(levels: Sequence[float]) -> str:
    return ", ".join(map(format_points, sorted(set(levels))))


def _place(cell: Cell) -> dict[str, object]:
    return {"row": cell.row, "column": cell.column, "value": shorten(cell.text.strip())}


def shorten(text: str, length: int = 40) -> str:
    """The start of a text, on one line and without a terminal's control codes."""
    line = " ".join(_CONTROL.sub(" ", text).split())
    return line if len(line) <= length else line[: length - 1] + "…"
