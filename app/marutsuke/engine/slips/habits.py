"""What the checked grades teach about when each grader slips.

A logistic model moves the first-day log-odds. Each weight is a part that all graders share plus a
part of the grader's own, and both are pulled towards zero, so that a few labels change little.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.rubric import UNJUDGED
from marutsuke.engine.slips.grades import Grades
from marutsuke.engine.slips.symbols import ngrams
from marutsuke.engine.tokens import stems_of

Habit = Literal["quick", "slow", "changes", "looks", "pattern"]

_SPREAD = 0.3
"""A weight's prior standard deviation, in log-odds. Features are scaled to suit it."""
_OVERALL_SPREAD = 3.0  # Loose, so that a surprising overall rate is not blamed on features.
_HALF_BELIEVED = 30  # Checked grades at which half of that surprise is passed on to the chances.
_MOST_OVERALL = 1.0  # Corrections report only mistakes, so the checked grades overstate the rate.
# A grade's words, and its looks, each make a vector of fixed length, however many they are.
_WORDS_LENGTH = 1.5
_LOOKS_LENGTH = 3.0
_MOST_DEVIATIONS = 3.0


def learn(grades: Grades, log_odds: Floats) -> tuple[float, dict[Habit, Floats]]:
    """What to add to the log-odds: for all grades alike, and for each grade by habit."""
    if grades.wrong is None or np.isnan(grades.wrong).all():
        return 0.0, {}
    graders = np.zeros(len(log_odds), int)
    if grades.graders is not None:
        graders = np.unique(grades.graders, return_inverse=True)[1]
    blocks = {
        habit: _shared_and_own(features, graders)
        for habit, features in _features(grades, graders, log_odds).items()
    }
    checked = np.flatnonzero(~np.isnan(grades.wrong))
    overall = np.full((len(checked), 1), _OVERALL_SPREAD / _SPREAD)
    design = sparse.hstack([overall, *(block[checked] for block in blocks.values())], "csr")
    weights = _fit(design, log_odds[checked], grades.wrong[checked])
    edges = np.cumsum([block.shape[1] for block in blocks.values()])[:-1]
    shift = overall[0, 0] * weights[0] * len(checked) / (len(checked) + _HALF_BELIEVED)
    return min(float(shift), _MOST_OVERALL), {
        habit: block @ own
        for (habit, block), own in zip(blocks.items(), np.split(weights[1:], edges), strict=True)
    }


def _features(grades: Grades, graders: Ints, log_odds: Floats) -> dict[Habit, sparse.csr_array]:
    levels = (
        {(column, level): 1 for column, level in enumerate(row) if level != UNJUDGED}
        for row in grades.levels.tolist()
    )
    stems = stems_of([grades.pool.texts[unit] for unit in grades.units], grades.pool.language)
    words = (dict.fromkeys(each.tolist(), 1) for each in stems)
    general = np.column_stack([np.ones(len(log_odds)), (log_odds - log_odds.mean()) / 2])
    features: dict[Habit, sparse.csr_array] = {
        "pattern": sparse.hstack([general, _bags(levels, 1), _bags(words, _WORDS_LENGTH)], "csr")
    }
    if not any(grades.behaviour):
        return features
    pace = _pace(grades, graders)[:, None]
    changes = np.array([[min(each.changes, 2) if each else 0] for each in grades.behaviour])
    looks = (ngrams(*each.symbols) if each else {} for each in grades.behaviour)
    return {
        **features,
        "quick": sparse.csr_array(np.maximum(-pace, 0)),
        "slow": sparse.csr_array(np.maximum(pace, 0)),
        "changes": sparse.csr_array(2 * np.sqrt(changes)),
        "looks": _bags(looks, _LOOKS_LENGTH),
    }


def _pace(grades: Grades, graders: Ints) -> Floats:
    """How much longer each grade took than its grader usually takes on an answer of its length."""
    timed = np.flatnonzero([each is not None for each in grades.behaviour])
    times = np.log([each.seconds + 0.1 for each in grades.behaviour if each])
    who = graders[timed]

    def within_grader(values: Floats) -> Floats:
        means = np.bincount(who, values) / np.maximum(np.bincount(who), 1)
        return np.asarray(values - means[who])

    times, lengths = within_grader(times), within_grader(grades.log_lengths[timed])
    times -= lengths * (lengths @ times) / (lengths @ lengths + 1)
    pace = np.zeros(len(graders))
    pace[timed] = times / max(times.std(), 0.1)
    return pace.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)


def _bags(bags: Iterable[Mapping[Any, int]], length: float) -> sparse.csr_array:
    """A row of the given length for each bag of counts, with a column for each thing in any."""
    names: dict[Hashable, int] = {}
    values: list[float] = []
    columns, ends = [], [0]
    for bag in bags:
        total = sum(bag.values())
        columns += [names.setdefault(name, len(names)) for name in bag]
        values += [length * (count / total) ** 0.5 for count in bag.values()]
        ends.append(len(columns))
    return sparse.csr_array((values, columns, ends), (len(ends) - 1, len(names)))


def _shared_and_own(features: sparse.csr_array, graders: Ints) -> sparse.csr_array:
    """The features, and then each once more for every grader on whose rows it occurs."""
    cells = sparse.coo_array(features)
    pairs, own = np.unique(graders[cells.row] * cells.shape[1] + cells.col, return_inverse=True)
    shape = len(graders), len(pairs)
    return sparse.hstack([features, sparse.csr_array((cells.data, (cells.row, own)), shape)], "csr")


def _fit(design: sparse.csr_array, offset: Floats, wrong: Floats) -> Floats:
    """The most probable weights. Those of features that no checked grade has stay at zero."""
    used = np.unique(design.indices)
    seen = design[:, used]

    def cost(weights: Floats) -> tuple[float, Floats]:
        odds = offset + seen @ weights
        misfit = np.sum(np.logaddexp(0, odds) - wrong * odds)
        pull = weights / _SPREAD**2
        return misfit + weights @ pull / 2, seen.T @ (expit(odds) - wrong) + pull

    weights = np.zeros(design.shape[1])
    weights[used] = optimize.minimize(cost, weights[used], jac=True, method="L-BFGS-B").x
    return weights
