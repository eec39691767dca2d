"""The words behind a model's decisions, found without the model.

A linear model over words is fitted to the levels that the scorer expects, whatever the scorer is.
The words that it rewards most in an answer are those that earned the item.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import compress, pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from marutsuke.engine.arrays import Floats
from marutsuke.engine.tokens import normalise

Span = tuple[int, int]
"""A slice of the original text, counted in code points."""

_STEM = 5
_RIDGE = 10.0
_MOST_SHARE = 0.15  # Of an answer's words. Highlighting more would point at nothing.
_LEAST_OF_BEST = 0.3
_LEAST_WEIGHT = 0.005  # In levels.
_HAN = "\u3400-\u9fff"
_ACCENTS = "\u0300-\u036f\u3099\u309a"
_RUN = re.compile(rf"(?:[^\W_]+[{_ACCENTS}]*)+")
_WORD = re.compile(rf"[{_HAN}]|(?:[^\W_{_HAN}]+[{_ACCENTS}]*)+")


class Word(NamedTuple):
    start: int
    end: int
    stem: str


class Sample:
    """Answers as the words that they share. It outlasts a refit, which changes only the levels."""

    def __init__(self, texts: Sequence[str], language: str) -> None:
        self.language = language
        held = [{word.stem for word in words_in(text, language)} for text in texts]
        uses = Counter(stem for stems in held for stem in stems)
        self.stems = sorted(stem for stem, count in uses.items() if count > 1)
        column_of = {stem: column for column, stem in enumerate(self.stems)}
        columns = [[column_of[stem] for stem in stems if stem in column_of] for stems in held]
        starts = np.cumsum([0, *map(len, columns)])
        cells = np.ones(starts[-1]), [column for row in columns for column in row], starts
        present = sparse.csr_array(cells, shape=(len(texts), len(self.stems)))
        # A heavy constant column escapes the ridge, and so serves as the intercept.
        self.design = sparse.hstack([present, np.full((len(texts), 1), _RIDGE)], "csr")


class Highlighter:
    """For one item. `expected` is its expected level in each answer of the sample."""

    def __init__(self, sample: Sample, expected: Floats) -> None:
        self._language = sample.language
        centred = expected - expected.mean()
        weights = lsqr(sample.design, centred, damp=_RIDGE**0.5, atol=1e-4, btol=1e-4)[0]
        self._weights = dict(zip(sample.stems, weights[:-1].tolist(), strict=True))

    def spans(self, text: str) -> list[Span]:
        """The words that raise this text's level most, in order, with neighbours joined."""
        words = list(words_in(text, self._language))
        # A word counts once however often it is used, so its uses share its weight.
        uses = Counter(word.stem for word in words)
        weights = np.array([self._weights.get(word.stem, 0) / uses[word.stem] for word in words])
        if not words:
            return []
        last = np.sort(weights)[-ceil(_MOST_SHARE * len(words))]
        least = max(last, _LEAST_OF_BEST * weights.max(), _LEAST_WEIGHT)
        return _joined(text, compress(words, weights >= least))


def expected_levels(probabilities: Floats) -> Floats:
    """(units, levels) -> (units,)"""
    return probabilities @ np.arange(probabilities.shape[1])


def words_in(text: str, language: str) -> Iterator[Word]:
    """Morphemes in Japanese and characters in Chinese, each with its place in the text."""
    japanese = language.startswith("ja")
    for run in (_RUN if japanese else _WORD).finditer(text):
        end = run.start()
        for word in _tagger().parse(run[0]).split() if japanese else [run[0]]:
            end += len(word)
            yield Word(end - len(word), end, _stem(word))


def pieces(text: str, spans: Iterable[Span]) -> list[str]:
    """The text cut at the spans' edges: the second piece, the fourth and so on are highlighted."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def _joined(text: str, words: Iterable[Word]) -> list[Span]:
    spans: list[Span] = []
    for start, end, _ in words:
        if spans and text[spans[-1][1] : start] in ("", " "):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    return normalise(word)[:_STEM]


@cache
def _tagger() -> Any:
    import fugashi

    return fugashi.Tagger("-Owakati")
