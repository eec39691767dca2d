"""Which answers to put in front of a grader together.

A grid is worth as much as its members agree. Likeness alone is a poor guide to that, since one word
can decide a mark, so a ridge regression on the grades so far says which words count.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.likeness import vectors

LARGEST_GRID = 12

_RIDGE = 0.25
_OUTCOMES_TRIED = 12
_LIKENESS_WEIGHT = 0.05  # It only breaks ties.
_LEAST_LIKENESS = 0.8
_LEAST_FIT = 0.5
_ENOUGH_SEEN = 0.5  # Of the texts.
_SHARES = (0.64, 0.27, 0.09)
_CHARACTER_GRAMS, _LETTER_GRAMS = (1, 2, 3), (3, 4, 5)


def next_grid(
    waiting: Sequence[str], graded: Sequence[str], levels: Ints, language: str
) -> list[int]:
    """The waiting rows that are likeliest to share a grade, the most typical of them first.

    `levels` is shaped (graded, items). The surest grid comes first: the doubtful answers gain most
    from waiting for more grades.
    """
    rows = _features([*waiting, *graded], language)
    ours, known = rows[: len(waiting)], rows[len(waiting) :]
    members = _by_grades(ours, known, levels) if len(graded) else _by_likeness(ours)
    likeness = _likeness(ours[members], ours[members])
    typical = likeness.sum(axis=1).argmax()
    return [int(row) for row in members[np.argsort(-likeness[typical], kind="stable")]]


def _features(texts: Sequence[str], language: str) -> sparse.csr_array:
    """Rows of length 1, made of all a text's n-grams, its rare ones, and how long it is."""
    sizes = _CHARACTER_GRAMS if language.startswith(("ja", "zh", "ko")) else _LETTER_GRAMS
    lengths = np.exp(-((np.log1p([[len(text)] for text in texts]) - np.arange(10)) ** 2))
    lengths /= np.linalg.norm(lengths, axis=1, keepdims=True)
    blocks = vectors(texts, rarity=0, sizes=sizes), vectors(texts), sparse.csr_array(lengths)
    weighted = [share**0.5 * block for share, block in zip(_SHARES, blocks, strict=True)]
    return sparse.hstack(weighted, "csr")


def _by_likeness(rows: sparse.csr_array) -> Ints:
    """With nothing to learn from: the neighbours of the most typical text."""
    typical = (rows @ rows.sum(axis=0)).argmax()
    return _best(_likeness(rows, rows[[typical]])[:, 0])


def _by_grades(rows: sparse.csr_array, known: sparse.csr_array, levels: Ints) -> Ints:
    affinities = _affinities(rows, known, levels)
    right_or_wrong = len(np.unique(levels, axis=0)) <= 2
    if right_or_wrong and len(levels) >= _ENOUGH_SEEN * (len(levels) + rows.shape[0]):
        # Wrong answers are each wrong in their own way, so they show by being like no right one.
        for item in affinities:
            item[:, 0] = 1 - item[:, 1:].sum(axis=1)
    likeliest = np.column_stack([item.argmax(axis=1) for item in affinities])
    outcomes = [each for each, _ in Counter(map(tuple, likeliest)).most_common(_OUTCOMES_TRIED)]
    fits = [
        np.min([item[:, level] for item, level in zip(affinities, outcome, strict=True)], axis=0)
        for outcome in outcomes
    ]
    chosen = np.argmax([fit[_best(fit)].sum() for fit in fits])
    likeness = _likeness(rows, rows[[fits[chosen].argmax()]])[:, 0]
    members = _best(fits[chosen] + _LIKENESS_WEIGHT * likeness)
    if right_or_wrong:
        return members  # Even a toss-up saves a decision half of the time.
    sure = (fits[chosen] >= _LEAST_FIT) | (likeness >= _LEAST_LIKENESS)
    return np.compress(sure[members], members)


def _affinities(rows: sparse.csr_array, known: sparse.csr_array, levels: Ints) -> list[Floats]:
    """For each item, (rows, levels): near 1 if like the answers with that level, 0 if like none."""
    indicators = [np.eye(column.max() + 1)[column] for column in levels.T]
    kernel = _likeness(known, known) + _RIDGE * np.eye(len(levels))
    weights = known.T @ linalg.solve(kernel, np.hstack(indicators), assume_a="pos")
    edges = np.cumsum([item.shape[1] for item in indicators])
    return np.hsplit(rows @ weights, edges[:-1])


def _likeness(rows: sparse.csr_array, others: sparse.csr_array) -> Floats:
    return np.asarray((rows @ others.T).toarray())


def _best(values: Floats) -> Ints:
    return np.argsort(-values, kind="stable")[:LARGEST_GRID]
