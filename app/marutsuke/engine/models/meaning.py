"""Features of what the answers mean: as a whole, and phrase by phrase.

A mean vector blurs the one clause that earns a mark. So the batch's phrases are clustered into
things that students say, and each answer gets its best match to each of them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.models.encoding import Encoding
from marutsuke.engine.scoring import Progress, ignore_progress

_TEXTS_AT_ONCE = 4096
_TEXTS_PER_PRODUCT = 16
_LANDMARKS = 512
_SAYINGS = 384
_SAMPLED_TOKENS = 20_000
_CLUSTERING_ROUNDS = 4
_PHRASE = {-3: 1, -2: 1, -1: 1, 0: 3, 1: 1, 2: 1, 3: 1}
"""The weight in a token's phrase of the token at each distance from it."""


class Halved:
    """A (units, features) matrix kept in 16 bits, and used in 32."""

    def __init__(self, blocks: Iterable[Floats]) -> None:
        self._values = np.vstack([block.astype(np.float16) for block in blocks])

    def __getitem__(self, rows: Ints) -> Floats:
        return self._values[rows].astype(np.float32)

    def __matmul__(self, dense: Floats) -> Floats:
        return np.vstack([block.astype(np.float32) @ dense for block in _blocks(self._values)])


@dataclass(frozen=True)
class Meanings:
    """The rows of both are of about unit length."""

    whole: Halved
    phrases: Halved


def meanings_of(
    texts: Sequence[str],
    embed: Callable[[Sequence[str], Progress], list[Encoding]],
    progress: Progress = ignore_progress,
) -> Meanings:
    """The tokens of a large pool would not fit in memory, so it is read in interleaved slices."""
    slices = -(-len(texts) // _TEXTS_AT_ONCE)

    def read(first: int) -> list[Encoding]:
        return embed(texts[first::slices], lambda share: progress((first + share) / slices))

    encodings = read(0)
    sayings = _Sayings(encodings)
    means = np.empty((len(texts), len(encodings[0].mean)), np.float32)
    matches = np.empty((len(texts), len(sayings.directions)), np.float32)
    for first in range(slices):
        encodings = read(first) if first else encodings
        means[first::slices] = [encoding.mean for encoding in encodings]
        matches[first::slices] = sayings.matches(encodings)
    matches -= matches.mean(axis=0)
    matches /= max(float(np.linalg.norm(matches)) / len(texts) ** 0.5, 1e-3)
    return Meanings(radial_features(means), Halved(_blocks(matches)))


class _Sayings:
    """Spherical k-means on the phrases of a sample of the answers."""

    def __init__(self, encodings: Sequence[Encoding]) -> None:
        rng = np.random.default_rng(0)
        shuffled = [encodings[row] for row in rng.permutation(len(encodings))]
        tokens = np.cumsum([len(encoding.tokens) for encoding in shuffled])
        sample = shuffled[: np.searchsorted(tokens, _SAMPLED_TOKENS) + 1]
        self._centre = np.vstack([encoding.token_vectors() for encoding in sample]).mean(axis=0)
        phrases = self._phrases(sample)
        self.directions = phrases[rng.permutation(len(phrases))[:_SAYINGS]]
        for _ in range(_CLUSTERING_ROUNDS):
            nearest = (phrases @ self.directions.T).argmax(axis=1)
            members = sparse.eye_array(len(self.directions), dtype=np.float32).tocsr()[nearest]
            self.directions = _unit_rows(members.T @ phrases)

    def matches(self, encodings: Sequence[Encoding]) -> Floats:
        """Squared, so that a close match counts for much more than a vague one."""
        best = []
        for start in range(0, len(encodings), _TEXTS_PER_PRODUCT):
            some = encodings[start : start + _TEXTS_PER_PRODUCT]
            ends = np.cumsum([len(encoding.tokens) for encoding in some])
            cosines = self._phrases(some) @ self.directions.T
            best += [own.max(axis=0, initial=0) for own in np.split(cosines, ends[:-1])]
        return np.square(best)

    def _phrases(self, encodings: Sequence[Encoding]) -> Floats:
        """A direction for each token, from it and its neighbours in the same answer."""
        tokens = _unit_rows(np.vstack([each.token_vectors() for each in encodings]) - self._centre)
        owner = np.repeat(np.arange(len(encodings)), [len(each.tokens) for each in encodings])
        bands = {
            away: weight * (owner[abs(away) :] == owner[: len(owner) - abs(away)])
            for away, weight in _PHRASE.items()
            if abs(away) < len(owner)
        }
        blend = sparse.diags_array(list(bands.values()), offsets=list(bands), dtype=np.float32)
        return _unit_rows(blend.tocsr() @ tokens)


def radial_features(means: Floats) -> Halved:
    """Nyström features of a radial kernel on the vectors' directions from their centre."""
    means -= means.mean(axis=0)
    points = _unit_rows(means)
    landmarks = points[np.random.default_rng(0).permutation(len(points))[:_LANDMARKS]]
    values, vectors = np.linalg.eigh(np.exp(landmarks @ landmarks.T - 1, dtype=float))
    kept = values > 1e-4
    whitening = (vectors[:, kept] / np.sqrt(values[kept])).astype(np.float32)
    return Halved(np.exp(block @ landmarks.T - 1) @ whitening for block in _blocks(points))


def _blocks(rows: Floats) -> list[Floats]:
    return np.array_split(rows, 1 + len(rows) // _TEXTS_AT_ONCE)


def _unit_rows(rows: Floats) -> Floats:
    """In place."""
    rows /= np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-6)[:, None]
    return rows
