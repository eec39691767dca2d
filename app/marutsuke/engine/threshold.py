"""The threshold τ of Funayama et al. 2022, equation 3."""

from dataclasses import dataclass

import numpy as np

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.metrics import budget, rmse


@dataclass(frozen=True)
class Threshold:
    tau: float | None
    """None accepts nothing, which is a normal result."""
    coverage: float
    rmse: float

    def accepts(self, confidence: Floats) -> Bools:
        return confidence >= (np.inf if self.tau is None else self.tau)


def fit_threshold(
    confidence: Floats,
    loss: Floats,
    target: float,
    sizes: Ints | None = None,
    answers: int | None = None,
) -> Threshold:
    """The τ that accepts most answers while their error stays within the target.

    Each row stands for `sizes` identical answers, each with that `loss`, observed or expected.
    `answers` is the size of the whole batch, if the rows are only a part of it.
    Rows of equal confidence stand or fall together.
    """
    sizes = np.ones(len(loss), dtype=int) if sizes is None else sizes
    answers = int(sizes.sum()) if answers is None else answers
    negated, group = np.unique(-confidence, return_inverse=True)
    summed_loss = np.cumsum(np.bincount(group, loss * sizes, len(negated)))
    # The margin keeps rounding from refusing an error that equals the target.
    accepted = int(np.searchsorted(summed_loss, budget(target, answers) * (1 + 1e-9), "right"))
    if accepted == 0:
        return Threshold(None, 0.0, 0.0)
    return Threshold(
        tau=float(-negated[accepted - 1]),
        coverage=float(sizes[group < accepted].sum() / answers),
        rmse=rmse(summed_loss[accepted - 1], answers),
    )
