"""PAC labelling (Candès, Ilyas and Zrnic 2025), the peer of the planner and its audit.

People grade a random sample for the model, then draws with replacement from the rest. The model
keeps its surest answers for as long as an upper bound on their loss is within the budget.
"""

import numpy as np
from scipy.stats import norm

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.engine.metrics import budget, rmse
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.scoring import Scorer
from marutsuke.engine.snapshot import PAPER_SAMPLE

DELTA = 0.05
DRAWS = (50, 100, 200, 400, 600, 800)
STAKES = np.array([0.3, 0.5, 0.7, 0.9, 0.95])


def exact_bound(loss: Floats, times_drawn: Ints, allowed: float) -> Bools:
    """For each k, whether bets prove that keeping the first k units has a mean loss so low."""
    clean = np.log1p(STAKES * allowed / (1 - allowed))[:, None]
    seen = np.log1p(np.outer(STAKES, allowed - loss) / (1 - allowed))
    wealth = np.exp(times_drawn.sum() * clean + np.cumsum(times_drawn * (seen - clean), axis=1))
    return wealth.mean(axis=0) >= 1 / DELTA


def normal_bound(loss: Floats, times_drawn: Ints, allowed: float) -> Bools:
    """The same by the central limit theorem, which few draws and rare errors can fool."""
    count = times_drawn.sum()
    mean, square = (np.cumsum(times_drawn * loss**power) / count for power in (1, 2))
    return mean + norm.isf(DELTA) * np.sqrt(np.maximum(square - mean**2, 0) / count) <= allowed


BOUNDS = {"exact bound": exact_bound, "normal approximation": normal_bound}


def pac_labelling(
    graded: GradedSet, scorer: Scorer, target: float, seed: int
) -> dict[tuple[str, int], tuple[float, float]]:
    """The human share and the batch's error, for each of BOUNDS and each of DRAWS."""
    rng, total = np.random.default_rng(seed), graded.rubric.total
    order = rng.permutation(len(graded.levels))
    train, rest = np.split(order, [min(PAPER_SAMPLE, len(order) // 2)])
    predictions = scorer.score(graded.rubric, graded.grades_on(train))
    rest = rest[np.argsort(-predictions.total_confidence[rest])]
    loss, sizes = total.loss(predictions.levels[rest], graded.levels[rest]), graded.sizes[rest]
    allowed = min(budget(target, graded.answers) / sizes.sum(), 0.99)
    outcomes = {}
    for count in DRAWS:
        times_drawn = rng.multinomial(count, sizes / sizes.sum())
        for name, bound in BOUNDS.items():
            kept = np.logical_and.accumulate(bound(loss, times_drawn, allowed)) & (times_drawn == 0)
            error = rmse(float((loss * sizes)[kept].sum()), graded.answers)
            outcomes[name, count] = (len(order) - int(kept.sum())) / graded.answers, error
    return outcomes
