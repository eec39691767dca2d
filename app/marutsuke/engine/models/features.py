"""Views of the answers. Each is a matrix with a row per unit, whose inner products are a kernel.

Explicit features let a model predict a whole pool without any units × labels matrix.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np
from scipy import sparse

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.scoring import Pool
from marutsuke.engine.tokens import normalise, words_of

_HASH_BITS = 21
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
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
    characters = [np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32) for text in texts]
    words = [
        np.array([crc32(word.encode()) for word in answer], np.uint32)
        for answer in words_of(pool.texts, pool.language)
    ]
    # One Han character says about as much as three letters.
    short, long = ((1, 2), (2, 3)) if pool.language[:2] in ("ja", "zh") else ((2, 3, 4), (5, 6))
    views = [
        View(_ngram_features(characters, short), 0.3),
        View(_ngram_features(characters, long), 0.3),
        View(_ngram_features(words, (1, 2)), 0.2),
        View(_number_features(np.log([len(text) for text in texts])), 0.1),
    ]
    if embeddings is not None:
        views.append(View(_radial_features(embeddings), 0.3))
    if pool.outside is not None and pool.outside.size:
        graders = [_number_features(scores) for scores in pool.outside.T]
        views.append(View(np.hstack(graders) / len(graders) ** 0.5, 0.2))
    return views


def _ngram_features(sequences: Sequence[Ints], orders: Sequence[int]) -> Any:
    """Which n-grams each sequence holds."""
    chunk_of = np.cumsum([len(sequence) for sequence in sequences]) // _CHUNK
    edges = [0, *(np.flatnonzero(np.diff(chunk_of)) + 1), len(sequences)]
    present = sparse.vstack(
        [_hashed_ngrams(sequences[start:end], orders) for start, end in pairwise(edges)], "csr"
    )
    counts = np.diff(present.indptr)
    # An n-gram that only one answer has says nothing about any other.
    shared = present[:, np.bincount(present.indices, minlength=present.shape[1]) > 1]
    scale = np.maximum(counts, 1).astype(np.float32) ** -0.5
    shared.data = np.repeat(scale, np.diff(shared.indptr))
    return shared


def _hashed_ngrams(sequences: Sequence[Ints], orders: Sequence[int]) -> Any:
    """All sequences are hashed together, many times faster than n-gram by n-gram in Python."""
    symbols = np.concatenate(sequences).astype(np.uint64)
    owner = np.repeat(np.arange(len(sequences), dtype=np.int32), [len(s) for s in sequences])
    hashes = np.zeros_like(symbols)
    rows, columns = [], []
    for order in range(1, max(orders) + 1):
        last = symbols[order - 1 :]
        hashes = (hashes[: len(last)] + last + np.uint64(1)) * _HASH_MULTIPLIER
        hashes ^= hashes >> np.uint64(29)
        if order in orders:
            within = owner[: len(last)] == owner[order - 1 :]
            rows.append(owner[: len(last)][within])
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
