"""Views of the answers. Each is a matrix with a row per unit, whose inner products are a kernel.

Explicit features let a model predict a whole pool without any units × labels matrix.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.scoring import Pool
from marutsuke.engine.tokens import normalise, stems_of

_Hashes = NDArray[np.uint64]
_Patterns = Callable[[_Hashes], Iterator[tuple[int, _Hashes]]]
"""Yields a span, and the hash of the pattern that reaches that far from each symbol."""

_HASH_BITS = 22
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_PAIR_SPAN = 8
_LENGTH_POWER = 0.15
_CHUNK = 200_000  # Symbols hashed at once.
_LANDMARKS = 512
_BUMPS = np.linspace(-3, 3, 9)


@dataclass(frozen=True)
class View:
    features: Any
    """(units, features), dense or sparse, with rows of about unit length."""
    usual_weight: float
    """The kernel's weight before any grades have had their say."""


def views_of(pool: Pool, embeddings: Floats | None) -> list[View]:
    texts = [f" {normalise(text)} " for text in pool.texts]
    characters = [np.frombuffer(text.encode("utf-32-le", "replace"), np.int32) for text in texts]
    # One Han character says about as much as three letters.
    lengths = range(1, 4) if pool.language.startswith(("ja", "zh")) else range(3, 7)
    views = [
        View(_presence(characters, partial(_ngrams, lengths=lengths)), 0.3),
        View(_presence(stems_of(pool.texts, pool.language), _nearby_pairs), 0.15),
        View(_number_features(np.log([len(text) for text in texts])), 0.03),
    ]
    if embeddings is not None:
        views.append(View(_radial_features(embeddings), 0.25))
    if pool.outside is not None and pool.outside.size:
        graders = [_number_features(scores) for scores in pool.outside.T]
        views.append(View(np.hstack(graders) / len(graders) ** 0.5, 0.1))
    return views


def _ngrams(symbols: _Hashes, lengths: range) -> Iterator[tuple[int, _Hashes]]:
    hashes = np.zeros_like(symbols)
    for span in range(max(lengths)):
        hashes = _mix(hashes[: len(symbols[span:])] + symbols[span:])
        if span + 1 in lengths:
            yield span, hashes


def _nearby_pairs(symbols: _Hashes) -> Iterator[tuple[int, _Hashes]]:
    """Single words, and pairs in either order: "weigh the sample" meets "sample was weighed"."""
    for span in range(_PAIR_SPAN + 1):
        yield span, _mix(symbols[: len(symbols[span:])] + symbols[span:])


def _mix(values: _Hashes) -> _Hashes:
    mixed = (values + np.uint64(1)) * _ODD_MULTIPLIER
    return np.asarray((mixed ^ (mixed >> np.uint64(29))) * _ODD_MULTIPLIER)


def _presence(sequences: Sequence[Ints], patterns: _Patterns) -> Any:
    """Which patterns each sequence holds."""
    chunk_of = np.cumsum([len(sequence) for sequence in sequences]) // _CHUNK
    edges = [0, *(np.flatnonzero(np.diff(chunk_of)) + 1), len(sequences)]
    present = sparse.vstack(
        [_hashed(sequences[start:end], patterns) for start, end in pairwise(edges)], "csr"
    )
    counts = np.maximum(np.diff(present.indptr), 1)
    # A pattern that only one answer has says nothing about any other.
    shared = present[:, present.sum(axis=0, dtype=np.int32) > 1]
    # Marks add up with what an answer says, so length is only partly divided out.
    scale = counts**-_LENGTH_POWER / counts.mean() ** (0.5 - _LENGTH_POWER)
    shared.data = np.repeat(scale.astype(np.float32), np.diff(shared.indptr))
    return shared


def _hashed(sequences: Sequence[Ints], patterns: _Patterns) -> Any:
    """All sequences are hashed together, many times faster than one by one in Python."""
    owner = np.repeat(np.arange(len(sequences), dtype=np.int32), [len(s) for s in sequences])
    rows, columns = [], []
    for span, hashes in patterns(_mix(np.concatenate(sequences).astype(np.uint64))):
        within = owner[: len(hashes)] == owner[span:]
        rows.append(owner[span:][within])
        columns.append((hashes[within] >> np.uint64(64 - _HASH_BITS)).astype(np.int32))
    cells = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_array(
        (np.ones(len(cells[0]), bool), cells), shape=(len(sequences), 2**_HASH_BITS)
    )


def _number_features(values: Floats) -> Floats:
    """A straight line plus a smooth curve in one number, and a mark where it is missing."""
    known = np.isfinite(values)
    standard = np.zeros(len(values))
    if known.any():
        spread = values[known].std() or 1.0
        standard[known] = np.clip((values[known] - values[known].mean()) / spread, -3, 3)
    bumps = np.exp(-((standard[:, None] - _BUMPS) ** 2)) * known[:, None]
    return np.column_stack([standard, 0.5 * bumps, ~known]).astype(np.float32)


def _radial_features(embeddings: Floats) -> Floats:
    """Nyström features of a radial kernel on the embeddings' directions from their centre."""
    points = (embeddings - embeddings.mean(axis=0)).astype(np.float32)
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-6)
    landmarks = np.random.default_rng(0).permutation(len(points))[:_LANDMARKS]
    similarity = np.exp(points @ points[landmarks].T - 1)
    values, vectors = np.linalg.eigh(similarity[landmarks].astype(float))
    kept = values > 1e-4
    return np.asarray(similarity @ (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32))
