"""A proof that one batch is within its target, whatever the model.

Frozen predictions are drawn at random without replacement and graded blind. Betting against
"their summed loss is at least L" gives an upper bound on that loss which holds at every moment
with probability 1 − δ. See Waudby-Smith and Ramdas 2020, and Shekhar et al. 2023.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.metrics import rmse

STAKES = (0.7, 0.9, 0.95)
_BISECTIONS = 50


@dataclass(frozen=True)
class Audit:
    """The evidence about a frozen set of units. A position is an index into that set."""

    answers: int
    """The size of the whole batch."""
    delta: float
    worst: Floats
    """The largest loss that each unit could have, its size included."""
    weight: Floats
    """Each unit's chance of being drawn is proportional to this."""
    loss: Floats
    """The loss found on each unit, its size included; NaN until a person has graded it."""
    taken: Ints
    """Positions, in the order in which they left the undrawn."""
    drawn: Bools
    """For each of `taken`: whether it was drawn, rather than graded for another reason."""

    @property
    def draws(self) -> Ints:
        return self.taken[self.drawn]

    @property
    def waiting(self) -> Ints:
        """The draws that nobody has graded yet, oldest first."""
        return self.draws[np.isnan(self.loss[self.draws])]

    def draw(self, count: int, rng: np.random.Generator) -> "Audit":
        """Issue up to `count` more draws. Units graded meanwhile leave the undrawn first."""
        left = self._untaken()
        ungraded = np.isnan(self.loss[left])
        graded, left = left[~ungraded], left[ungraded]
        # Sorting exponential clocks is the same as drawing one by one in proportion to weight.
        draws = left[np.argsort(rng.exponential(size=len(left)) / self.weight[left])[:count]]
        return replace(
            self,
            taken=np.concatenate([self.taken, graded, draws]),
            drawn=np.concatenate([self.drawn, np.zeros_like(graded, bool), draws >= 0]),
        )

    def rmse_bound(self) -> float:
        """The batch's error is at most this, once graded answers take their human score."""
        found = float(np.nansum(self.loss))
        worst_case = float(self.worst[np.isnan(self.loss)].sum())
        bets = self._bets()
        if bets.refute(found) or not bets.refute(found + worst_case):
            return rmse(worst_case, self.answers)
        low, high = 0.0, worst_case
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (low, middle) if bets.refute(found + middle) else (middle, high)
        return rmse(high, self.answers)

    def _untaken(self) -> Ints:
        return np.setdiff1d(np.arange(len(self.worst)), self.taken, assume_unique=True)

    def _bets(self) -> "_Bets":
        order = np.concatenate([self.taken, self._untaken()])
        weight_left = np.cumsum(self.weight[order][::-1])[::-1]
        steepest_left = np.maximum.accumulate((self.worst / self.weight)[order][::-1])[::-1]
        # Only the longest fully graded prefix is evidence: hard answers tend to come back late.
        loss = self.loss[self.taken]
        found = np.cumsum(loss)
        steps = np.flatnonzero(self.drawn & ~np.isnan(found))
        return _Bets(
            delta=self.delta,
            estimate=loss[steps] * weight_left[steps] / self.weight[order[steps]],
            ceiling=steepest_left[steps] * weight_left[steps],
            found_before=found[steps] - loss[steps],
        )


@dataclass(frozen=True)
class _Bets:
    """One bet per draw, on the loss that was still undrawn before it."""

    delta: float
    estimate: Floats
    """The draw's unbiased estimate of that loss."""
    ceiling: Floats
    """The largest value that the estimate could have taken."""
    found_before: Floats

    def refute(self, total_loss: float) -> bool:
        """Whether betting against this summed loss has multiplied the stake by 1/δ."""
        undrawn = total_loss - self.found_before
        room = np.maximum(self.ceiling - undrawn, 1e-12)
        gain = np.maximum((undrawn - self.estimate) / room, -1.0)
        log_wealth = np.log1p(np.outer(STAKES, gain)).sum(axis=1)
        return bool(logsumexp(log_wealth) - np.log(len(STAKES)) >= -np.log(self.delta))
