"""What teachers call their columns, in Japanese and English."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

LONGEST_LABEL = 80
LONGEST_ID = 100


class Role(Enum):
    STUDENT_ID = auto()
    ID = auto()
    ACCOUNT = auto()
    YEAR = auto()
    CLASS = auto()
    SEAT = auto()
    NAME = auto()
    QUESTION = auto()  # Says which question a row answers.
    ANSWER = auto()
    NUMBERED_QUESTION = auto()  # "Q1" holds answers, unless a "Response 1" does.
    SCORE = auto()
    OTHER = auto()  # Known to hold no answers.


class QuestionNumber(NamedTuple):
    number: str
    rest: str


_ANSWER = (
    r"(?:student)?(?:answer|response)s?(?:text)?|(?:生徒の?)?[解回]答(?:欄|文|内容)?|答案|答え"
)
_SCORE = r"scores?|points?|marks?|grade|点数|得点|評点|採点|スコア"
_QUESTION_WORD = "q|question|問|問題|設問|質問|大問|第"
_DIGITS = r"[\d一二三四五六七八九十]+"
_NUMBER = rf"(?:{_QUESTION_WORD})?{_DIGITS}問?[a-z]?"

# Patterns match a whole folded header. The first that does gives its role.
_PATTERNS = {
    Role.STUDENT_ID: r"(?:student|candidate|learner|user|external|sis|sisuser)(?:id|no|number)"
    r"|idnumber|identifier|(?:学籍|学修|受験|受験者|学生|学生証|生徒|受講者)(?:番号|id|no|コード)"
    r"|idナンバー?|識別子",
    Role.ID: r"id|(?:answer|response|[解回]答|答案)id",
    Role.ACCOUNT: r"email(?:address)?\d?|username|login|メール(?:アドレス)?\d?|ユーザー?名",
    Role.YEAR: r"year|年|学年",
    Role.CLASS: r"class|組|クラス|学級",
    Role.SEAT: r"no|number|seat|番|番号|出席番号",
    # Microsoft Forms has its own 名前, and calls the teacher's question for the name 名前2.
    Role.NAME: r"(?:full|student)?name\d?|student|(?:生徒|学生)?氏名|お?名前\d?|フルネーム"
    r"|生徒名?|学生名?",
    Role.QUESTION: r"(?:question|item)(?:id|no|number|title)?|(?:問|問題|設問|質問)(?:番号|id|名)?",
    Role.ANSWER: rf"(?:{_NUMBER}の?)?(?:{_ANSWER})(?:{_NUMBER})?|(?:online)?text|記述"
    r"|オンラインテキスト",
    Role.SCORE: rf"(?:{_NUMBER}の?)?(?:{_SCORE})(?:{_NUMBER})?",
    Role.NUMBERED_QUESTION: rf"(?=\D){_NUMBER}",
    Role.OTHER: r"(?:first|last|given|family|sur)name|姓|名|ふりがな|フリガナ|性別|gender"
    r"|section(?:id|name)?s?|group|school|学校名?|state|status|状態|attempt|submitted|completed"
    r"|started(?:on)?|date|timestamp|(?:start|completion|elapsed)?time(?:taken)?|duration"
    r"|タイムスタンプ|日付|.{0,4}(?:日時|時刻)|提出日|所要時間|受験完了"
    r"|total(?:score|points)?|合計(?:点|点数)?|総得点|配点|max(?:imum)?(?:score|points|grade)"
    r"|(?:feedback|comment|note|remark)s?(?:comments)?|フィードバック|コメント|備考|メモ"
    r"|(?:right|correct|model|reference)answer\d*|正解\d*|正答|模範解答|解答例|prompt|問題文",
}
_ROLES = {role: re.compile(pattern) for role, pattern in _PATTERNS.items()}

# Forms name the columns that go with a question after it: "Why? [Score]", "Points - Why?".
_COMPANION = re.compile(
    r"\[(?:score|feedback|スコア|フィードバック)\]$|^(?:points|feedback|点数|フィードバック) - ",
    re.IGNORECASE,
)
_SCORE_WORD = re.compile(_SCORE)
_ROLE_WORD = re.compile(rf"の?(?:{_ANSWER}|{_SCORE})")
_REMARK = re.compile(
    r"(?<=\w)\s*[(（][^()（）\d]*(?:\d+[^()（）\d]+)?[)）]\s*$"
)  # "解答(70字以内)"
_REQUEST = re.compile(  # A form asks for a name or an id in a sentence.
    r"^(?:please)?(?:enter|whatis|write)?your|^あなたの|を(?:入力|記入|選択|書い|選ん|教え).*"
)
_SUMMARY = re.compile(
    r"(?:grand)?totals?|sum|(?:overall|class|group)?average|mean|(?:合計|全?平均)点?|計"
)


def fold(header: str) -> str:
    """A header without its differences of case, width, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold())


def role_of(header: str) -> Role | None:
    if _COMPANION.search(header):
        return Role.OTHER
    if len(header) > LONGEST_LABEL:
        return None
    folded = _REQUEST.sub("", fold(_REMARK.sub("", header)))
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(folded)), None)


def count_roles(cells: Iterable[str]) -> int:
    """How many kinds of header a row holds, leaving out those such as "no" that answers use too."""
    return len(set(map(role_of, cells)) - {None, Role.SEAT, Role.OTHER})


def names_answers(cells: Iterable[str]) -> bool:
    return any(role_of(cell) in (Role.ANSWER, Role.NUMBERED_QUESTION) for cell in cells)


def is_answer_key(cells: Iterable[str]) -> bool:
    """Whether a header is of rows that are questions, with no word of a student."""
    roles = set(map(role_of, cells))
    return Role.QUESTION in roles and roles <= {Role.QUESTION, Role.ANSWER, Role.SCORE, Role.OTHER}


def names_score(header: str) -> bool:
    return _SCORE_WORD.search(fold(header)) is not None


def subject_of(header: str) -> str:
    """What a column is the answer to or the score of: "問1" for 問1の解答 and for 問1 点数."""
    return _ROLE_WORD.sub("", fold(_REMARK.sub("", header)))


def asks_something(header: str) -> bool:
    return header.endswith(("?", "？", "。", "ください", "なさい"))


def question_number(header: str) -> QuestionNumber | None:
    """The number that a header starts with, and what follows: "2" and "理由" for 問2の理由."""
    match = re.fullmatch(
        rf"(?:{_QUESTION_WORD})({_DIGITS})問?の?(.*)", fold(_REMARK.sub("", header))
    )
    return match and QuestionNumber(*match.groups())


def number_in(header: str) -> str:
    return "".join(re.findall(_DIGITS, subject_of(header)))


def names_summary(cell: str) -> bool:
    return len(cell) <= LONGEST_LABEL and _SUMMARY.fullmatch(fold(cell)) is not None


def looks_like_id(cell: str) -> bool:
    """Whether this is one word of Latin letters and signs with a digit or an @ in it."""
    word = unicodedata.normalize("NFKC", cell.strip()[:LONGEST_ID])
    return re.fullmatch(r"(?=.*[\d@])[!-~]+", word) is not None


def id_form(cell: str) -> str:
    """What a class's ids have in common: "S0" for S0429, "@" for an email address."""
    return "@" if "@" in cell else re.sub(r"\d+", "0", cell.strip())


def mostly_ids(cells: Iterable[str]) -> bool:
    verdicts = [looks_like_id(cell) for cell in cells]
    return 2 * sum(verdicts) > len(verdicts)
