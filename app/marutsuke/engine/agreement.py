"""How far two markings of the same answers lie apart, with 95% intervals.

Each function takes differences in points, one marking minus the other. Most differences are 0, so
a small sample often shows none at all. The intervals allow for that: none ever has no width.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

from marutsuke.engine.arrays import Floats

LEAST_FOR_DRIFT = 10
_TAIL = 0.025
_BISECTIONS = 60


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def differs_from_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def exact_share(differences: Floats, weights: Floats | None = None) -> Estimate:
    """The share with no difference. Wilson's interval, on Kish's effective sample size."""
    shares = _shares(differences, weights)
    share = float(np.clip(shares @ np.isclose(differences, 0), 0, 1))
    pull = ndtri(1 - _TAIL) ** 2 * (shares @ shares)
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, float(max(centre - reach, 0)), float(min(centre + reach, 1)))


def spread(differences: Floats, step: float, weights: Floats | None = None) -> Estimate:
    """The root mean square, by the gamma interval for sums of rare events (Fay and Feuer 1997).

    `step` is the smallest difference that the rubric allows.
    """
    shares = _shares(differences, weights)
    terms = shares * differences**2
    mean, variance = float(terms.sum()), float(terms @ terms)
    one_more = max(terms.max(), shares.max() * step**2)
    low = _gamma_quantile(mean, variance, _TAIL) if mean else 0.0
    high = _gamma_quantile(mean + one_more, variance + one_more**2, 1 - _TAIL)
    return Estimate(mean**0.5, low**0.5, high**0.5)


def severity(differences: Floats, step: float) -> Estimate:
    """The mean: below 0, the first marking is the stricter."""
    return _student(differences.mean(), _mean_variance(differences, step), len(differences))


def drift(differences: Floats, step: float) -> Estimate | None:
    """The mean of the later half minus that of the earlier, for differences in order of time."""
    if len(differences) < LEAST_FOR_DRIFT:
        return None
    earlier, later = np.array_split(differences, 2)
    variance = _mean_variance(earlier, step) + _mean_variance(later, step)
    return _student(later.mean() - earlier.mean(), variance, len(differences))


def inclusion_chances(weights: Floats, draws: int) -> Floats:
    """Each unit's chance to be among so many weighted draws without replacement (Rosén 1972)."""
    low, high = 0.0, 50 / weights.min()
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        expected = -np.expm1(-middle * weights).sum()
        low, high = (middle, high) if expected < draws else (low, middle)
    chances: Floats = -np.expm1(-high * weights)
    return chances


def _shares(differences: Floats, weights: Floats | None) -> Floats:
    weights = np.ones(len(differences)) if weights is None else weights
    shares: Floats = weights / weights.sum()
    return shares


def _mean_variance(differences: Floats, step: float) -> float:
    """With half an observation added a step to either side, much as Agresti and Min 2005 do."""
    return float(differences.var() + step**2 / len(differences)) / len(differences)


def _student(value: float, variance: float, count: int) -> Estimate:
    reach = stdtrit(count, 1 - _TAIL) * variance**0.5
    return Estimate(float(value), float(value - reach), float(value + reach))


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    return float(gammaincinv(mean**2 / variance, share) * variance / mean)
