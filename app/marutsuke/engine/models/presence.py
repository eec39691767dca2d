"""Which n-grams or pairs of words each answer holds, as a matrix that a large pool can afford."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from marutsuke.engine.arrays import Floats, Ints

_Hashes = NDArray[np.uint64]
_Patterns = Callable[[_Hashes], Iterator[tuple[int, _Hashes]]]
"""Yields a span, and the hash of the pattern that reaches that far from each symbol."""

_HASH_BITS = 22
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_PAIR_SPAN = 8
_LENGTH_POWER = 0.15
_CHUNK = 200_000  # Symbols hashed at once.


class _Block(NamedTuple):
    """A CSR matrix of ones, without the ones."""

    indices: Ints
    indptr: Ints
    width: int

    @classmethod
    def of(cls, matrix: Any) -> Self:
        return cls(matrix.indices.copy(), matrix.indptr, matrix.shape[1])

    def matrix(self) -> Any:
        ones, shape = np.ones(len(self.indices), np.float32), (len(self.indptr) - 1, self.width)
        return sparse.csr_array((ones, self.indices, self.indptr), shape)


class Presence:
    """A sparse (units, patterns) matrix, kept as column numbers and a scale for each row."""

    def __init__(self, sequences: Iterable[Ints], patterns: _Patterns) -> None:
        self._blocks = [_Block.of(_hashed(chunk, patterns)) for chunk in _chunks(sequences)]
        self._starts = np.cumsum([0, *(len(block.indptr) - 1 for block in self._blocks)])
        counts = np.maximum(np.concatenate([np.diff(block.indptr) for block in self._blocks]), 1)
        # Marks add up with what an answer says, so length is only partly divided out.
        scale = counts**-_LENGTH_POWER / counts.mean() ** (0.5 - _LENGTH_POWER)
        self._scale = scale.astype(np.float32)
        holders = np.zeros(2**_HASH_BITS, np.int64)
        for block in self._blocks:
            np.add.at(holders, block.indices, 1)
        # A pattern that only one answer has says nothing about any other.
        shared = np.flatnonzero(holders > 1)
        for index, block in enumerate(self._blocks):
            self._blocks[index] = _Block.of(block.matrix()[:, shared])

    def __getitem__(self, rows: Ints) -> Any:
        block_of = np.searchsorted(self._starts, rows, "right") - 1
        by_block = sparse.vstack(
            [
                self._blocks[index].matrix()[rows[block_of == index] - self._starts[index]]
                for index in np.unique(block_of)
            ],
            "csr",
        )
        found = by_block[np.argsort(np.argsort(block_of, kind="stable"))]
        found.data = np.repeat(self._scale[rows], np.diff(found.indptr))
        return found

    def __matmul__(self, dense: Floats) -> Floats:
        unscaled = np.vstack([block.matrix() @ dense for block in self._blocks])
        return np.asarray(unscaled * self._scale[:, None])


def ngrams(symbols: _Hashes, lengths: range) -> Iterator[tuple[int, _Hashes]]:
    hashes = np.zeros_like(symbols)
    for span in range(max(lengths)):
        hashes = _mix(hashes[: len(symbols[span:])] + symbols[span:])
        if span + 1 in lengths:
            yield span, hashes


def nearby_pairs(symbols: _Hashes) -> Iterator[tuple[int, _Hashes]]:
    """Single words, and pairs in either order: "weigh the sample" meets "sample was weighed"."""
    for span in range(_PAIR_SPAN + 1):
        yield span, _mix(symbols[: len(symbols[span:])] + symbols[span:])


def _mix(values: _Hashes) -> _Hashes:
    mixed = (values + np.uint64(1)) * _ODD_MULTIPLIER
    return np.asarray((mixed ^ (mixed >> np.uint64(29))) * _ODD_MULTIPLIER)


def _chunks(sequences: Iterable[Ints]) -> Iterator[list[Ints]]:
    chunk: list[Ints] = []
    symbols = 0
    for sequence in sequences:
        if symbols > _CHUNK:
            yield chunk
            chunk, symbols = [], 0
        chunk.append(sequence)
        symbols += len(sequence)
    yield chunk


def _hashed(sequences: list[Ints], patterns: _Patterns) -> Any:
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
