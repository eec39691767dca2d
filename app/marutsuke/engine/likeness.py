"""Which texts are most alike, in any language and with no model.

Likeness is the cosine of two texts' character n-grams, with rare ones weighted up: 1 for the same
text, 0 for nothing in common. Time and memory grow with the characters given, never with pairs.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.tokens import normalise

GRAM_SIZES = (2, 3, 4)
_BUCKET_BITS = 18
_MIXER = np.uint32(2654435761)  # Knuth's multiplicative hash.
_LONGEST = 1000  # Characters of a text that are compared.
_CHUNK = 2000
_SHORTLIST = 300
_SHUFFLES = 12
_WINDOW = 3


class Match(NamedTuple):
    row: int
    likeness: float


class Pair(NamedTuple):
    first: int
    second: int
    likeness: float


def vectors(
    texts: Sequence[str], *, rarity: float = 1.0, sizes: Sequence[int] = GRAM_SIZES
) -> sparse.csr_array:
    """A row of length 1 for each text, so that `rows @ rows[some].T` is their likeness.

    Weights and columns depend on all the texts given: only rows of one call can be compared.
    With a `rarity` of 0 all n-grams weigh the same, which suits learning from grades better.
    """
    if not texts:
        return sparse.csr_array((0, 0))
    rows = sparse.vstack([_grams_present(chunk, sizes) for chunk in _chunks(texts)], format="csr")
    holders = np.bincount(rows.indices)
    columns = (np.cumsum(holders > 0) - 1)[rows.indices]
    weights = (1 + rarity * np.log(len(texts) / holders[rows.indices])).astype(np.float32)
    lengths = np.sqrt(np.add.reduceat(weights**2, rows.indptr[:-1]))
    weights /= np.repeat(lengths, np.diff(rows.indptr))
    return sparse.csr_array((weights, columns, rows.indptr))


def most_alike(text: str, others: Sequence[str], count: int, least: float = 0.0) -> list[Match]:
    """Up to `count` of the others whose likeness to the text is above `least`, closest first."""
    rows = shortlist(text, others, max(_SHORTLIST, 3 * count)).tolist()
    matrix = vectors([text, *(others[row] for row in rows)])
    likeness = (matrix[1:] @ matrix[[0]].T).toarray().ravel()
    return [Match(rows[each.row], each.likeness) for each in closest(likeness, count, least)]


def closest(likeness: Floats, count: int, least: float = 0.0) -> list[Match]:
    best = np.argsort(-likeness, kind="stable")[:count].tolist()
    return [Match(row, min(float(likeness[row]), 1.0)) for row in best if likeness[row] > least]


def shortlist(text: str, others: Sequence[str], count: int) -> Ints:
    """The rows that share most letter triples with the text, in their own order: a quick sieve."""
    if len(others) <= count:
        return np.arange(len(others))
    wanted = np.zeros(1 << _BUCKET_BITS, bool)
    wanted[_grams(_spell([text])[0], 3)] = True
    size, shares = wanted.sum(), []
    for chunk in _chunks(others):
        letters, lengths = _spell(chunk)
        starts = np.cumsum(lengths) - lengths
        shared = np.add.reduceat(wanted[_grams(letters, 3)], starts, dtype=np.int32)
        shares.append(np.minimum(shared, size) / (size + lengths))
    return np.sort(np.argsort(-np.concatenate(shares), kind="stable")[:count])


def near_identical(texts: Sequence[str], least: float = 0.8) -> list[Pair]:
    """Pairs of texts with at least this likeness, closest first.

    Only texts that sort side by side on their least n-grams (MinHash) are compared. That finds
    nearly every text's close copies, though in a crowd of copies it does not list every pair.
    """
    if len(texts) < 2:
        return []
    rows, rng = vectors(texts), np.random.default_rng(0)
    keys = [
        np.minimum.reduceat(rng.permutation(rows.shape[1])[rows.indices], rows.indptr[:-1])
        for _ in range(_SHUFFLES)
    ]
    candidates = []
    for turn in range(_SHUFFLES):
        order = np.lexsort(keys[turn:] + keys[:turn])
        candidates += [np.c_[order[:-gap], order[gap:]] for gap in range(1, _WINDOW + 1)]
    first, second = np.sort(np.concatenate(candidates)).T
    first, second = np.divmod(np.unique(first * len(texts) + second), len(texts))
    # Close copies agree on most keys, which is much cheaper to see than their likeness.
    likely = np.mean([key[first] == key[second] for key in keys], axis=0) >= least / 2.5
    first, second = first[likely], second[likely]
    pairs: list[Pair] = []
    for start in range(0, len(first), _CHUNK):
        left, right = first[start : start + _CHUNK], second[start : start + _CHUNK]
        likeness = np.minimum((rows[left] * rows[right]).sum(axis=1), 1)
        pairs += map(Pair, left.tolist(), right.tolist(), likeness.tolist())
    return sorted((pair for pair in pairs if pair.likeness >= least), key=lambda p: -p.likeness)


def _chunks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    return (texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK))


def _spell(texts: Sequence[str]) -> tuple[NDArray[np.uint32], Ints]:
    """All the texts' code points in a row, each text between spaces, and how many each has."""
    padded = [f" {normalise(text[:_LONGEST]) or ' '} " for text in texts]
    letters = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
    return letters, np.array([len(text) for text in padded])


def _grams(letters: NDArray[np.uint32], size: int) -> NDArray[np.uint32]:
    """The bucket of the n-gram that starts at each letter."""
    hashes = np.zeros_like(letters)
    for offset in range(size):
        hashes = (hashes + np.roll(letters, -offset) + np.uint32(1)) * _MIXER
    return hashes >> np.uint32(32 - _BUCKET_BITS)


def _grams_present(texts: Sequence[str], sizes: Sequence[int]) -> sparse.csr_array:
    letters, lengths = _spell(texts)
    owners = np.repeat(np.arange(len(texts)), lengths)
    room = np.cumsum(lengths)[owners] - np.arange(len(letters))
    cells = [(owners << _BUCKET_BITS | _grams(letters, n))[room >= n] for n in sizes]
    ordered = np.sort(np.concatenate(cells))
    rows, buckets = np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], 1 << _BUCKET_BITS)
    starts = np.searchsorted(rows, np.arange(len(texts) + 1))
    return sparse.csr_array(
        (np.ones(len(rows), bool), buckets.astype(np.int32), starts.astype(np.int32)),
        shape=(len(texts), 1 << _BUCKET_BITS),
    )
