"""A few texts that stand for many."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from marutsuke.engine.arrays import Ints
from marutsuke.engine.likeness import vectors

_ALIKE = 0.3


class Typical(NamedTuple):
    row: int
    size: int
    """How many it stands for, itself included. No text is counted twice."""


def typical(texts: Sequence[str], sizes: Ints, count: int) -> list[Typical]:
    """Up to `count` texts that are unlike each other, the one that stands for most first.

    `sizes` says how often each text was written. Every pair is compared, so pass a sample.
    """
    if not texts:
        return []
    rows = vectors(texts)
    likeness = (rows @ rows.T).toarray()
    alike, left = likeness >= _ALIKE, sizes.copy()
    chosen: list[Typical] = []
    while left.any() and len(chosen) < count:
        # Among texts that stand for equally many, the nearest to all the rest.
        row = int(np.lexsort([likeness @ left, (alike @ left) * (left > 0)])[-1])
        chosen.append(Typical(row, int(left[alike[row]].sum())))
        left[alike[row]] = 0
    return chosen
