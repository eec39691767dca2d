"""Answers as sequences of words, in languages with and without spaces."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from marutsuke.engine.arrays import Ints

_STEM = 5
_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN_AND_KANA}]|[^\W_{_HAN_AND_KANA}]+")
_RUN = re.compile(r"[^\W_]+")


def normalise(text: str) -> str:
    """Fold width, case and spacing, none of which should move a score."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def stems_of(texts: Sequence[str], language: str) -> list[Ints]:
    """Each text's words as numbers: morphemes in Japanese, characters in Chinese, no punctuation.

    Words that begin with the same five letters count as one, which forgives endings and typos.
    """
    numbers: dict[str, int] = {}
    return [
        np.array([numbers.setdefault(word[:_STEM], len(numbers)) for word in words], np.int64)
        for words in _words_of(texts, language)
    ]


def _words_of(texts: Sequence[str], language: str) -> Iterator[list[str]]:
    if not language.startswith("ja"):
        return (_WORD.findall(normalise(text)) for text in texts)
    import fugashi

    tagger = fugashi.Tagger("-Owakati")
    return (tagger.parse(" ".join(_RUN.findall(normalise(text)))).split() for text in texts)
