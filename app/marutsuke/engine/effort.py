"""What review and audit are expected to cost. Only plans rest on this, never a proof.

Drawing in proportion to weight is the same as giving each unit an exponential clock. By time t a
unit of weight w is still undrawn with chance exp(−w·t), and the log of the bets' wealth has grown
by about t times the gap between the budget and the loss that is left.
"""

from dataclasses import dataclass

import numpy as np

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.audit import STAKES, Audit
from marutsuke.engine.metrics import budget

LEARNING_EXPONENT = 0.22
"""The loss on the answers that a model keeps falls as this power of its number of grades."""

_STAKE = float(np.median(STAKES))
_VOLATILITY = 0.1  # Wealth lost to the unevenness of errors, per error of the worst size.
_TIMES = 40
_LAST_TIME = 30  # No weight is below 1/4, so by then next to nothing is undrawn.
_CHOICES = 48


@dataclass(frozen=True)
class Prospect:
    """The units that a model might keep in one part, the cheapest to keep first."""

    units: Ints
    worst: Floats
    expected: Floats
    """Like `worst`, a loss with the unit's size included."""
    answers: int
    delta: float | None
    """None if there will be no audit."""

    def best_split(self, target: float, grades: int | None, scales: Floats) -> tuple[Ints, Floats]:
        """How many units to keep for the least work in all, and how many of them stay undrawn.

        The model has learnt from `grades` so far, and will from each unit that it does not keep;
        None is a model that learns no more. There is one result for each of `scales`, by which
        the expected losses are multiplied.
        """
        count = len(self.units)
        kept = np.arange(count + 1)
        if self.delta is not None:
            kept = np.unique(np.linspace(0, count, _CHOICES).round().astype(int))
        growth = 1 + (count - kept) / (grades or np.inf)
        learnt = np.outer(scales, growth**-LEARNING_EXPONENT)
        if self.delta is None:
            loss = learnt * np.append(0, self.expected.cumsum())
            spared = np.where(loss <= budget(target, self.answers), kept, 0.0)
        else:
            audit = Audit.begin(self.answers, self.delta, self.worst, self.expected)
            draws = expected_draws(audit, target, np.tile(kept, len(scales)), learnt.ravel())
            spared = kept - draws.reshape(learnt.shape)
        return kept[spared.argmax(axis=1)], spared.max(axis=1)


def expected_draws(audit: Audit, target: float, kept: Ints, scales: Floats) -> Floats:
    """The further draws that prove the target on the first `kept` ungraded units of the audit.

    There is one result for each of `kept`, with its expected losses multiplied by its scale.
    """
    ungraded = np.isnan(audit.loss)
    worst, weight, loss = audit.worst[ungraded], audit.weight[ungraded], audit.expected[ungraded]
    allowed, needed = budget(target, audit.answers), -np.log(audit.delta)
    if allowed == 0 or not len(worst):
        return kept.astype(float)
    times = np.geomspace(0.1 * min(needed / allowed, 1), _LAST_TIME, _TIMES)
    undrawn = np.exp(-np.outer(weight, times))

    def summed(values: Floats) -> Floats:
        return np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])[kept]

    loss_left = scales[:, None] * summed(loss[:, None] * undrawn)
    errors_found = scales[:, None] * summed((loss / weight)[:, None] * (1 - undrawn))
    wealth = _STAKE * (allowed - loss_left) * times / (worst / weight).max()
    wealth -= _VOLATILITY * errors_found
    if len(audit.draws):
        # Each loss that turns up raises the total under test, and with it every earlier bet's gain.
        extra = np.linspace(0, scales.max() * loss.sum(), 4)
        found = scales[:, None] * summed(loss[:, None]) - loss_left
        wealth += np.interp(found, extra, audit.evidence(allowed + extra))
    # The worst case alone may come within the budget first.
    margin = np.maximum(wealth / needed - 1, 1 - summed(worst[:, None] * undrawn) / allowed)
    rising = np.maximum.accumulate(margin, axis=1)
    draws = summed(1 - undrawn)
    return np.array([np.interp(0, *curve) for curve in zip(rising, draws, strict=True)])
