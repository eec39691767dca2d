"""The parts of a rubric that need no judgement: an answer's length and how it ends."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import regex

RuleKind = Literal["max_length", "min_length", "ending", "full_stop"]
Counting = Literal["characters", "letters", "words"]

# Line breaks and invisible marks take no square on an answer sheet.
_UNWRITTEN = regex.compile(r"[\r\n\v\f\x85\u2028\u2029\u200b\u200e\u200f\u2060\ufeff]")
_COUNTED = {
    "characters": regex.compile(r"\X"),
    "letters": regex.compile(r"(?![\p{P}\s])\X"),
    "words": regex.compile(r"(?<!\S)[^\s\p{L}\p{N}]*[\p{L}\p{N}]"),
}
_CLOSERS = "」』)]\"'”’"
_STOPS = "。."


@dataclass(frozen=True)
class TextRule:
    kind: RuleKind
    penalty: float | Literal["zero"]
    """The points that breaking it costs, or all of them."""
    length: int | None = None
    count: Counting = "characters"
    endings: tuple[str, ...] = ()

    def is_broken_by(self, text: str) -> bool:
        match self.kind:
            case "max_length":
                return length_of(text, self.count) > (self.length or 0)
            case "min_length":
                return length_of(text, self.count) < (self.length or 0)
            case "ending":
                return not any(_ends_with(text, ending) for ending in self.endings)
            case "full_stop":
                end = _folded(text).rstrip(_CLOSERS)
                return end.endswith("..") or not end.endswith(tuple(_STOPS))


def length_of(text: str, count: Counting = "characters") -> int:
    """As on squared paper: each kana, mark or space is one, however many code points it takes."""
    written = text if count == "words" else _UNWRITTEN.sub("", text).strip()
    return len(_COUNTED[count].findall(written))


def last_words(text: str) -> str:
    """A text without the full stop, closing brackets and spaces that follow its last word."""
    return _folded(text).rstrip(f"{_STOPS}{_CLOSERS} \t")


def _ends_with(text: str, ending: str) -> bool:
    words, wanted = last_words(text), last_words(ending)
    before = words.removesuffix(wanted)[-1:]
    # "also" does not end in the word "so". Japanese has no spaces to tell words by.
    inside_word = all(char.isascii() and char.isalpha() for char in (before, wanted[:1]))
    return words.endswith(wanted) and not inside_word


def _folded(text: str) -> str:
    """Full and half width, and capitals, make no difference to an ending."""
    return unicodedata.normalize("NFKC", _UNWRITTEN.sub(" ", text)).casefold().strip()
