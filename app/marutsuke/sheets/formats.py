"""What each system's export looks like. One reader follows these descriptions.

Patterns match a whole header as `fold` leaves it: lower case, without spaces or punctuation.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from marutsuke.sheets.headers import fold

FormatName = Literal[
    "sheet",
    "moodle_quiz",
    "moodle_worksheet",
    "canvas_classic",
    "canvas_new",
    "google_forms",
    "microsoft_forms",
]

EMAIL = "email(address)?|メール(アドレス)?"
NAME_PARTS = "(first|given)name|姓", "(last|family|sur)name|名"  # In the order of a full name.
MOODLE_GRADES_REPORT = (*NAME_PARTS, r"(grade|評点)\d+", r"(q|問題?)\d\d+")
WORKSHEET_GRADE = "grade|評点|評定"
WORKSHEET_MAXIMUM = "maximumgrade|最大評点"
WORKSHEET_FEEDBACK = "feedbackcomments|フィードバックコメント"


class Beside(NamedTuple):
    """A column at a fixed distance from a question's answers. Titles repeat, so names won't do."""

    offset: int
    header: str
    as_written: bool = False
    """Match the header with its punctuation."""

    def find(self, headers: Sequence[str], answer: int) -> int | None:
        at = answer + self.offset
        if at not in range(len(headers)):
            return None
        header = headers[at].strip() if self.as_written else fold(headers[at])
        return at if re.fullmatch(self.header, header, re.DOTALL) else None


class Numbered(NamedTuple):
    """The column whose header is a word and then the same number as that of the answers."""

    word: str

    def find(self, headers: Sequence[str], answer: int) -> int | None:
        number = re.sub(r"\D", "", fold(headers[answer]))
        return find_column(headers, f"(?:{self.word}){number}") if number else None


@dataclass(frozen=True)
class Format:
    name: FormatName
    signature: tuple[str, ...] = ()
    """Headers that together tell this system's files from all others."""
    first_header: str = ".*"
    answers: tuple[Beside, ...] = ()
    """Any of these marks a column of answers. Without any, the guesses for a plain sheet apply."""
    is_form: bool = False
    """Every column is a question, unless it asks for the student's name, class or number."""
    ignored: str | None = None
    """Columns that look like ids or answers, and are not."""
    prompt: Numbered | None = None
    prompt_in_header: str | None = None
    """Matches the header as it is written. Its first group is the question's text."""
    reference: Numbered | None = None
    score: Beside | None = None
    maximum: str | None = None
    drawn: tuple[int, ...] = ()
    """Offsets of cells that are all empty if the student was never given the question."""
    blanks: Mapping[str, str | None] = field(default_factory=dict)
    """What is written for no answer, and whether that means blank ("") or absent (None)."""
    html: bool = False
    attempts: tuple[str, ...] = ()
    """The columns that put a student's attempts in order, best first."""
    unfinished: Mapping[str, str] = field(default_factory=dict)
    """By header, the cells that mark an attempt that was never handed in."""
    keys: Mapping[str, str] = field(
        default_factory=lambda: {"email": EMAIL, "id_number": "idnumber|idナンバー?"}
    )
    """The columns that a gradebook needs back."""

    def ignores(self, header: str) -> bool:
        return self.ignored is not None and matches(self.ignored, header)


_CANVAS_KEYS = {"canvas_id": "id", "sis_user_id": "sis(user)?id", "section": "section(names)?"}
_MOODLE_STATE = "state|status|状態|ステータス"
_MOODLE_RESPONSE = r"(response|[解回]答)\d+"
_ONLINE_TEXT = "onlinetext|オンラインテキスト"
_CANVAS_POINTS = Beside(1, r"[\d.,]+(?:[eE][+-]?\d+)?", as_written=True)

SHEET = Format("sheet")
FORMATS = {
    each.name: each
    for each in (
        Format(
            "moodle_quiz",
            signature=(*NAME_PARTS, _MOODLE_RESPONSE, rf"{_MOODLE_STATE}|(grade|評点)\d+"),
            answers=(Beside(0, _MOODLE_RESPONSE),),
            prompt=Numbered("question|問題"),
            reference=Numbered("rightanswer|正解"),
            blanks={"-": "", "'-": ""},
            attempts=("started(on)?|開始日時",),
            unfinished={
                _MOODLE_STATE: "-|in progress|overdue|never submitted|進行中|期限切れ|未送信",
                "completed|受験完了": "-",
            },
        ),
        Format(
            "moodle_worksheet",
            signature=(
                "identifier|id|識別子",
                WORKSHEET_GRADE,
                WORKSHEET_MAXIMUM,
                f"{_ONLINE_TEXT}|lastmodified.+|最終更新日時.+",
            ),
            answers=(Beside(0, _ONLINE_TEXT),),
            maximum=WORKSHEET_MAXIMUM,
            blanks={"": None},  # The work may have come as a file, so it is no blank worth 0.
            html=True,
        ),
        Format(
            "canvas_classic",
            signature=("(section|セクション)id", "submitted|提出.*|ncorrect", r"\d+"),
            answers=(Beside(0, r"\d+\s*:.*", as_written=True), _CANVAS_POINTS),
            prompt_in_header=r"(?:\d+\s*:\s*)?(.*)",
            score=_CANVAS_POINTS,
            drawn=(0, 1),
            attempts=("attempt|試行", "submitted|提出.*"),
            keys=_CANVAS_KEYS,
        ),
        Format(
            "canvas_new",
            signature=("itemid", "itemtype", "earnedpoints"),
            answers=(Beside(-1, "itemtype"),),
            ignored="itemid|itemtype|earnedpoints",
            prompt_in_header="(.*)",
            score=Beside(1, "earnedpoints"),
            drawn=(0, 1, 2),
            html=True,
            attempts=("attempt", "submitted"),
            keys=_CANVAS_KEYS,
        ),
        Format(
            "microsoft_forms",
            signature=("id", "starttime|開始時刻", "completiontime|完了時刻"),
            is_form=True,
            ignored="id|quizfeedback|クイズのフィードバック|lastmodifiedtime|最終変更時刻"
            "|gradepostedtime|成績.*時刻|language|言語",
            prompt_in_header="(.*)",
            score=Beside(1, "(points|点数).*"),
            attempts=("id",),
        ),
        Format(
            "google_forms",
            first_header="timestamp|タイムスタンプ",
            is_form=True,
            prompt_in_header="(.*)",
            score=Beside(1, ".+(score|スコア)"),
            attempts=("timestamp|タイムスタンプ",),
            keys={"email": f"{EMAIL}|username|ユーザー名"},
        ),
        SHEET,
    )
}


def recognise(headers: Sequence[str]) -> Format:
    first = next((header for header in headers if header.strip()), "")
    fitting = (each for each in FORMATS.values() if matches(each.first_header, first))
    return next(each for each in fitting if has_all(each.signature, headers))


def has_all(patterns: Iterable[str], headers: Sequence[str]) -> bool:
    return all(find_column(headers, pattern) is not None for pattern in patterns)


def matches(pattern: str, header: str) -> bool:
    return re.fullmatch(pattern, fold(header)) is not None


def find_column(headers: Sequence[str], pattern: str) -> int | None:
    return next((at for at, header in enumerate(headers) if matches(pattern, header)), None)
