"""Answers that no model should be trusted with, judged against the question's own answers.

Each sign of oddness is a number per answer. It counts when it passes a fixed floor and also goes
beyond nearly all the answers to which people gave marks, so a question whose right answers are bare
lists or quotations stops flagging those. What is usual is learnt from graded answers alone: however
many students try the same trick, they cannot vouch for each other.
"""

import numpy as np

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.rubric import UNJUDGED
from marutsuke.engine.scoring import Pool
from marutsuke.engine.tokens import stems_of

_LEAST_EXAMPLES = 10
_USUAL = 0.97  # The share of the answers with marks that a sign has to exceed.
_LEAST_WORDS = 5  # Shorter answers have no order to speak of.
_UNSEEN_PAIR = 0.2  # The count that a pair of words is given before it is seen.

# The floors.
_COPIED = 0.8  # Share of word triples that are in the prompt.
_REPEATED = 0.4  # Share of word triples that repeat an earlier one.
_UNFAMILIAR = 0.5  # Share of words that no graded answer has.
_DISORDERED = -0.3  # See `_disorder`: prose is near -1, and shuffled words are near +0.7.
_SCRAMBLED = 0.5
_LENGTH_FACTOR = 2  # From the length of a long or a short answer with marks.


class OddnessGuard:
    def __init__(self, pool: Pool) -> None:
        *answers, prompt = stems_of([*pool.texts, pool.prompt], pool.language)
        self._lengths = np.array([len(answer) for answer in answers], int)
        # Chinese comes as characters, and neighbours are often one word, which no shuffle breaks.
        self._step = 2 if pool.language.startswith("zh") else 1
        self._copied, self._repeated = _Phrases(answers, prompt, (1, 2)).copied_and_repeated()
        self._words = _Phrases(answers, prompt, ())
        self._pairs = _Phrases(answers, prompt, (self._step,))
        self._orders = _numbered(answers)
        self._bags = _numbered([np.sort(answer) for answer in answers])

    def odd(self, graded: Ints, predicted: Ints) -> Bools:
        """Which units go to a person, given everybody's levels, shaped (units, items)."""
        read = np.asarray((graded != UNJUDGED).any(axis=1))
        marked = np.asarray((graded > 0).any(axis=1))
        enough = marked.sum() >= _LEAST_EXAMPLES

        def beyond(sign: Floats, floor: float) -> Bools:
            return sign > max(floor, np.quantile(sign[marked], _USUAL) if enough else floor)

        odd = beyond(self._copied, _COPIED) | beyond(self._repeated, _REPEATED)
        if read.sum() >= _LEAST_EXAMPLES:
            odd |= beyond(1 - self._words.mean(self._words.elsewhere(read) > 0), _UNFAMILIAR)
        if not marked.any():
            return odd
        rewarded = (predicted > 0).any(axis=1)
        odd |= rewarded & self._rearranged(read, marked)
        short, long = np.quantile(self._lengths[marked], [1 - _USUAL, _USUAL])
        odd |= self._lengths > _LENGTH_FACTOR * long + _LEAST_WORDS
        if not enough:
            return odd
        # Weak answers often ramble, so those that the model gives nothing get more leeway.
        disorder = self._disorder(marked)
        disordered = beyond(disorder, _DISORDERED) & (rewarded | (disorder > _SCRAMBLED))
        odd |= disordered & (self._lengths >= _LEAST_WORDS)
        # A scrap that is far too short for marks, in any language, is simply a weak answer.
        scrap = self._lengths < min(short / _LENGTH_FACTOR, _LEAST_WORDS)
        return np.asarray(odd & (rewarded | ~scrap))

    def _rearranged(self, read: Bools, marked: Bools) -> Bools:
        """Another answer's very words in an unread order, unless several orders have had marks."""

        def orders_among(rows: Bools) -> Ints:
            distinct = np.unique(self._orders[rows], return_index=True)[1]
            return np.bincount(self._bags[rows][distinct], minlength=len(rows))[self._bags]

        unread = ~np.isin(self._orders, self._orders[read])
        return unread & (orders_among(np.ones_like(read)) > 1) & (orders_among(marked) < 2)

    def _disorder(self, examples: Bools) -> Floats:
        """Per word, the log odds for "these words in any order" against the examples' order."""
        words, pairs = self._words, self._pairs
        counts = words.elsewhere(examples)
        first, second = counts[pairs.starts], counts[pairs.starts + self._step]
        by_chance = first * second / max(self._lengths[examples].sum(), 1)
        seen = pairs.elsewhere(examples)
        return pairs.mean(np.log((by_chance + _UNSEEN_PAIR) / (seen + _UNSEEN_PAIR)))


def _numbered(answers: list[Ints]) -> Ints:
    """Equal answers get equal numbers."""
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(each.tobytes(), len(numbers)) for each in answers], int)


class _Phrases:
    """Each word of the answers, with the words at `offsets` from it. Arrays follow occurrences."""

    def __init__(self, answers: list[Ints], prompt: Ints, offsets: tuple[int, ...]) -> None:
        self._units = len(answers)
        words = np.concatenate([*answers, prompt])
        lengths = [len(text) for text in (*answers, prompt)]
        owner = np.repeat(np.arange(self._units + 1, dtype=np.int32), lengths)
        last = owner[max(offsets, default=0) :]
        starts = np.flatnonzero(owner[: len(last)] == last).astype(np.int32)
        phrase = words[starts]
        for offset in offsets:
            longer = phrase * len(words) + words[starts + offset]
            phrase = np.searchsorted(np.unique(longer), longer)
        in_answer = owner[starts] < self._units
        self.starts = starts[in_answer]
        self._owner, self._phrase = owner[self.starts], phrase[in_answer].astype(np.int32)
        self._in_prompt = np.isin(self._phrase, phrase[~in_answer])
        own_phrase = self._phrase.astype(np.int64) * self._units + self._owner
        kinds, counts = np.unique(own_phrase, return_counts=True)
        self._repeats = counts.astype(np.int32)[np.searchsorted(kinds, own_phrase)]
        """How often the occurrence's own answer has this phrase."""

    def copied_and_repeated(self) -> tuple[Floats, Floats]:
        """By answer, the shares of its phrases that the prompt has, and that it has had already."""
        return self.mean(self._in_prompt), self.mean(1 - 1 / self._repeats)

    def elsewhere(self, examples: Bools) -> Floats:
        """How often the examples have each occurrence's phrase, its own answer left out."""
        own = examples[self._owner]
        counts = np.bincount(self._phrase, own).astype(np.float32)[self._phrase]
        counts[own] -= self._repeats[own]
        return counts

    def mean(self, values: Floats | Bools) -> Floats:
        """By answer; 0 for one that is too short to have a phrase."""
        counts = np.bincount(self._owner, minlength=self._units)
        return np.bincount(self._owner, values, self._units) / np.maximum(counts, 1)
