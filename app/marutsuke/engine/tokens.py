"""Answers as sequences of words, in languages with and without spaces."""

import re
import unicodedata
from collections.abc import Sequence

_HAN_AND_KANA = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_HAN_AND_KANA}]|[^\W_{_HAN_AND_KANA}]+")
_RUN = re.compile(r"[^\W_]+")


def normalise(text: str) -> str:
    """Fold width, case and spacing, none of which should move a score."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def words_of(texts: Sequence[str], language: str) -> list[list[str]]:
    """Each text's words, without punctuation: morphemes in Japanese, characters in Chinese."""
    if not language.startswith("ja"):
        return [_WORD.findall(normalise(text)) for text in texts]
    import fugashi

    tagger = fugashi.Tagger("-Owakati")
    return [tagger.parse(" ".join(_RUN.findall(normalise(text)))).split() for text in texts]
