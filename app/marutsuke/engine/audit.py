"""A proof that one batch is within its target, whatever the model.

Frozen predictions are drawn at random without replacement and graded blind. Betting against
"their summed loss is at least L" gives an upper bound on that loss which holds at every moment
with probability 1 − δ. See Waudby-Smith and Ramdas 2020, and Shekhar et al. 2023.
"""

from dataclasses import dataclass, replace

import numpy as np

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.metrics import budget, rmse

STAKES = (0.7, 0.9, 0.95)
LOSS_EMPHASIS = 5
"""A unit's weight is its worst loss plus this many times its expected loss."""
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

    @classmethod
    def begin(cls, answers: int, delta: float, worst: Floats, expected: Floats) -> "Audit":
        """An audit with no draws. A wrong `expected` loss costs draws, never validity."""
        weight = worst + LOSS_EMPHASIS * expected
        unknown = np.full(len(worst), np.nan)
        return cls(answers, delta, worst, weight, unknown, np.empty(0, int), np.empty(0, bool))

    @property
    def expected(self) -> Floats:
        """The loss that was expected of each unit when it froze."""
        return np.maximum(self.weight - self.worst, 0) / LOSS_EMPHASIS

    @property
    def draws(self) -> Ints:
        return self.taken[self.drawn]

    @property
    def waiting(self) -> Ints:
        """The draws that nobody has graded yet, oldest first.

        A unit that left the undrawn with a grade which was then withdrawn holds up the proof just
        as a draw does, so it waits among them.
        """
        return self.taken[np.isnan(self.loss[self.taken])]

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
            drawn=np.concatenate(
                [self.drawn, np.zeros(len(graded), bool), np.ones(len(draws), bool)]
            ),
        )

    def rmse_bound(self) -> float:
        """The batch's error is at most this, once graded answers take their human score."""
        found, bets = float(np.nansum(self.loss)), self._bets()
        low, high = 0.0, self._worst_case
        if not bets.refute(found) and bets.refute(found + high):
            for _ in range(_BISECTIONS):
                middle = (low + high) / 2
                low, high = (low, middle) if bets.refute(found + middle) else (middle, high)
        return rmse(high, self.answers)

    def proves(self, target: float) -> bool:
        """Whether `rmse_bound` is within the target, without searching for it."""
        if rmse(self._worst_case, self.answers) <= target:
            return True
        found, bets = float(np.nansum(self.loss)), self._bets()
        return bets.refute(found + budget(target, self.answers)) and not bets.refute(found)

    def evidence(self, remaining_losses: Floats) -> Floats:
        """The log of the present wealth from betting against each loss on the ungraded units."""
        found, bets = np.nansum(self.loss), self._bets()
        return np.array([bets.log_wealth(found + loss)[-1] for loss in remaining_losses])

    @property
    def _worst_case(self) -> float:
        return float(self.worst[np.isnan(self.loss)].sum())

    def _untaken(self) -> Ints:
        untaken = np.ones(len(self.worst), bool)
        untaken[self.taken] = False
        return np.flatnonzero(untaken)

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
        """Whether betting against this summed loss has ever multiplied the stake by 1/δ.

        Ville's inequality covers every moment at once, so a later draw takes back no proof.
        """
        return bool(self.log_wealth(total_loss).max() >= -np.log(self.delta))

    def log_wealth(self, total_loss: float) -> Floats:
        """Before the first bet, and after each."""
        undrawn = total_loss - self.found_before
        room = np.maximum(self.ceiling - undrawn, 1e-12)
        gain = np.maximum((undrawn - self.estimate) / room, -1.0)
        by_stake = np.log1p(np.outer(STAKES, gain)).cumsum(axis=1)
        return np.append(0.0, np.logaddexp.reduce(by_stake) - np.log(len(STAKES)))
