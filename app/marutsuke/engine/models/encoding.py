"""What is kept of an encoder's reading of a text."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from marutsuke.engine.arrays import Floats

Bytes = NDArray[np.uint8]

_LARGE = 1.25  # Times the mean size of a token's values. For normal ones, this cut loses least.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)
_VALUES = ((_BITS[:, 0::2] - 0.5) * (1 + 2 * _BITS[:, 1::2])).astype(np.float32)


@dataclass(frozen=True)
class Encoding:
    mean: Floats
    """The mean of the last layer's token vectors."""
    tokens: Bytes
    """A row for each token, with two bits for each of its values: the sign, and whether large."""

    @classmethod
    def of(cls, states: Floats) -> Self:
        """From some layers' token vectors, shaped (layers, tokens, width), the last layer last."""
        blend = (states / _size(states)).sum(axis=0)
        bits = np.stack([blend > 0, np.abs(blend) > _LARGE * _size(blend)], axis=2)
        return cls(states[-1].mean(axis=0), np.packbits(bits.reshape(len(bits), -1), axis=1))

    def token_vectors(self) -> Floats:
        return _VALUES.take(self.tokens, axis=0).reshape(len(self.tokens), -1)


def _size(vectors: Floats) -> Floats:
    """Not the length, which in many models is that of a few huge values."""
    return np.asarray(np.abs(vectors).mean(axis=-1, keepdims=True) + 1e-12)
