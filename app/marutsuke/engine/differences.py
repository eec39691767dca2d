"""Where one answer departs from another, word by word."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from marutsuke.engine.highlights import Span, words_in
from marutsuke.engine.tokens import normalise

_MOST_PAIRS = 300 * 300  # Of words. Longer texts are slow to align, and nobody compares them so.


def differences(text: str, other: str, language: str) -> list[Span]:
    """The slices of the text that the other lacks, and an empty one where it has more.

    Order counts, and so do signs: "A beats B" differs from "B beats A", and "-3" from "3".
    """
    ours, theirs = list(_tokens(text, language)), list(_tokens(other, language))
    if len(ours) * len(theirs) > _MOST_PAIRS:
        return []
    matcher = SequenceMatcher(None, _spelt(text, ours), _spelt(other, theirs), autojunk=False)
    spans: list[Span] = []
    for change, first, last, _, _ in matcher.get_opcodes():
        if change != "equal":
            end = ours[last - 1][1] if last else 0
            start = ours[first][0] if first < last else end
            # A lone particle or comma that happens to match would only cut a phrase in two.
            if spans and len(text[spans[-1][1] : start].strip()) <= 1:
                start = spans.pop()[0]
            spans.append((start, end))
    return spans


def _tokens(text: str, language: str) -> Iterator[Span]:
    """Words, and each of the signs between them."""
    done = 0
    for start, end, _ in (*words_in(text, language), (len(text), len(text), "")):
        yield from ((at, at + 1) for at in range(done, start) if not text[at].isspace())
        if start < end:
            yield start, end
        done = end


def _spelt(text: str, tokens: list[Span]) -> list[str]:
    return [normalise(text[start:end]) for start, end in tokens]
