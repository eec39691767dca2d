"""Views of the answers. Each is a matrix with a row per unit, whose inner products are a kernel.

Explicit features let a model predict a whole pool without any units × labels matrix.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from marutsuke.engine.arrays import Floats
from marutsuke.engine.models.meaning import Meanings
from marutsuke.engine.models.presence import Presence, nearby_pairs, ngrams
from marutsuke.engine.scoring import Pool
from marutsuke.engine.tokens import normalise, stems_of

_BUMPS = np.linspace(-3, 3, 9)


@dataclass(frozen=True)
class View:
    features: Any
    """(units, features), anything that gives rows and products, with rows of about unit length."""
    usual_weight: float
    """The kernel's weight before any grades have had their say."""


def views_of(pool: Pool, meanings: Meanings | None) -> list[View]:
    characters = (
        np.frombuffer(f" {normalise(text)} ".encode("utf-32-le", "replace"), np.int32)
        for text in pool.texts
    )
    # One Han character says about as much as three letters.
    lengths = range(1, 4) if pool.language.startswith(("ja", "zh")) else range(3, 7)
    views = [
        View(Presence(characters, partial(ngrams, lengths=lengths)), 0.2 if meanings else 0.3),
        View(Presence(stems_of(pool.texts, pool.language), nearby_pairs), 0.15),
        View(_number_features(standard_lengths(pool)), 0.03),
    ]
    if meanings:
        views += [View(meanings.whole, 0.15), View(meanings.phrases, 0.25)]
    if pool.outside is not None and pool.outside.size:
        graders = [_number_features(_standard(scores)) for scores in pool.outside.T]
        views.append(View(np.hstack(graders) / len(graders) ** 0.5, 0.1))
    return views


def standard_lengths(pool: Pool) -> Floats:
    return _standard(np.log([len(normalise(text)) + 2 for text in pool.texts]))


def _standard(values: Floats) -> Floats:
    """In standard deviations from the mean, up to three. A gap stays NaN."""
    known = values[np.isfinite(values)]
    if not len(known):
        return values
    return np.asarray(np.clip((values - known.mean()) / max(known.std(), 1e-9), -3, 3))


def _number_features(standard: Floats) -> Floats:
    """A straight line plus a smooth curve in one number, and a mark where it is missing."""
    bumps = np.exp(-((standard[:, None] - _BUMPS) ** 2))
    features = np.column_stack([standard, 0.5 * bumps, ~np.isfinite(standard)])
    return np.where(np.isfinite(features), features, 0).astype(np.float32)
