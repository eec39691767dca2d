"""The default scorer: a Gaussian process that is fast enough to learn from every grade."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.models.features import standard_lengths, views_of
from marutsuke.engine.models.levels import Ladder
from marutsuke.engine.models.meaning import Meanings
from marutsuke.engine.models.regression import MOST_LABELS, KernelWeights, Regression
from marutsuke.engine.rubric import UNJUDGED, Rubric
from marutsuke.engine.scoring import Pool, Predictions, Progress, ignore_progress
from marutsuke.engine.totals import total_moments

_LEAST_GRADES = 10
_RETUNE_GROWTH = 2.0
_TOSS_UP = 0.2  # Of a step, either side of halfway between two levels.
_INDEPENDENCE_PRIOR = 5
"""How many grades the belief that items err independently is worth."""


@dataclass(frozen=True)
class _Tuning:
    rows: Ints
    weights: KernelWeights

    def suits(self, rows: Ints) -> bool:
        return len(rows) < _RETUNE_GROWTH * len(self.rows) and bool(np.isin(self.rows, rows).all())


class KernelScorer:
    """Every graded row is predicted without its own grade, so all of them are held out."""

    def __init__(self, pool: Pool, meanings: Meanings | None = None) -> None:
        self._regression = Regression(views_of(pool, meanings)) if len(pool.texts) else None
        self._lengths = standard_lengths(pool)
        # Where only some labels can be used, the first in this order are a fair and stable choice.
        self._order = np.random.default_rng(0).permutation(len(pool.texts))
        self._tunings: dict[tuple[int, ...], _Tuning] = {}

    def score(
        self, rubric: Rubric, graded: Ints, progress: Progress = ignore_progress
    ) -> Predictions:
        probabilities = [
            _ignorance(len(item.points), graded[:, column])
            for column, item in enumerate(rubric.items)
        ]
        groups = _learnable_groups(graded)
        for done, columns in enumerate(groups):
            progress(done / len(groups))
            for column, learnt in zip(columns, self._learn(rubric, graded, columns), strict=True):
                probabilities[column] = learnt
        progress(1.0)
        return _decide(rubric, graded, probabilities)

    def _learn(self, rubric: Rubric, graded: Ints, columns: tuple[int, ...]) -> list[Floats]:
        """Level probabilities for items that are graded on the same rows, from one regression."""
        assert self._regression is not None
        rows = self._order[graded[self._order, columns[0]] != UNJUDGED]
        ladders = [Ladder(rubric.items[column], graded[rows, column]) for column in columns]
        targets = [ladder.targets[:MOST_LABELS] for ladder in ladders]
        tuning = self._tunings.get(columns)
        if tuning is None or not tuning.suits(rows):
            points = np.column_stack([target[:, 0] for target in targets])
            tuning = _Tuning(rows, self._regression.tune(rows[:MOST_LABELS], points))
            self._tunings[columns] = tuning
        predicted = self._regression.predict(rows[:MOST_LABELS], np.hstack(targets), tuning.weights)
        by_item = np.hsplit(predicted, np.cumsum([target.shape[1] for target in targets[:-1]]))
        return [
            ladder.probabilities(own, self._lengths, rows)
            for ladder, own in zip(ladders, by_item, strict=True)
        ]


def _learnable_groups(graded: Ints) -> list[tuple[int, ...]]:
    """The columns with something to learn from, grouped by the rows on which they are graded."""
    grades = [column[column != UNJUDGED] for column in graded.T]
    # One item that everybody gets right is normal. No variety at all is no basis for a model.
    if all(len(np.unique(given)) < 2 for given in grades):
        return []
    groups = defaultdict(list)
    for column, given in enumerate(grades):
        if len(given) >= _LEAST_GRADES:
            groups[(graded[:, column] != UNJUDGED).tobytes()].append(column)
    return [tuple(columns) for columns in groups.values()]


def _ignorance(levels: int, grades: Ints) -> Floats:
    """The same for every unit: half a guess from the grades so far, half no idea."""
    counts = np.bincount(grades[grades != UNJUDGED], minlength=levels)
    counts = counts + max(counts.sum(), 1) / levels
    return np.tile(counts / counts.sum(), (len(grades), 1))


def _decide(rubric: Rubric, graded: Ints, probabilities: list[Floats]) -> Predictions:
    """Take the level nearest the expected points, which has the least expected loss."""
    levels = np.empty(graded.shape, int)
    bias, variance = np.empty(graded.shape), np.empty(graded.shape)
    for column, (item, chances) in enumerate(zip(rubric.items, probabilities, strict=True)):
        points = np.array(item.points)
        mean = chances @ points
        variance[:, column] = np.maximum(chances @ points**2 - mean**2, 0)
        # Over several items the leans would add up, and cost the total more than a toss-up.
        lean = _lean(points, mean, variance[:, column]) if len(rubric.items) == 1 else 0
        levels[:, column] = np.searchsorted((points[1:] + points[:-1]) / 2, mean + lean)
        bias[:, column] = points[levels[:, column]] - mean
    maxima = np.array([item.maximum for item in rubric.items])

    # A partly graded unit keeps its decisions, so only its other items can put the total wrong.
    known, complete = graded != UNJUDGED, rubric.total.judged(graded)
    at_risk = ~known | complete[:, None]
    total = rubric.total
    chances_at_risk = [
        np.where(at_risk[:, [column]], each, graded[:, [column]] == np.arange(each.shape[1]))
        for column, each in enumerate(probabilities)
    ]
    total_mean, total_variance = total_moments(total, chances_at_risk)
    total_bias = total.points(np.where(at_risk, levels, graded)) - total_mean
    if len(rubric.items) > 1 and complete.any():
        surprise = (total_mean - total.points(graded))[complete] ** 2
        prior = _INDEPENDENCE_PRIOR * total_variance[complete].mean() + 1e-12
        total_variance *= (surprise.sum() + prior) / (total_variance[complete].sum() + prior)
    return Predictions(
        levels=levels,
        confidence=1 - (bias**2 + variance) / maxima**2,
        total_confidence=np.maximum(1 - (total_bias**2 + total_variance) / total.maximum**2, 0),
        graded=known,
        held_out=np.asarray(known.any(axis=1)),
        odd=np.zeros(len(graded), bool),
        forecasts_loss=True,
        probabilities=probabilities,
    )


def _lean(points: Floats, mean: Floats, variance: Floats) -> Floats:
    """Settles toss-ups away from the average, towards the spread that people's grades have.

    Expected points crowd the middle, which marks strong answers down and weak ones up.
    """
    if not len(mean):
        return mean
    stretch = np.sqrt(1 + variance.mean() / max(mean.var(), 1e-12))
    most = _TOSS_UP * np.diff(points).min()
    return np.asarray(np.clip((stretch - 1) * (mean - mean.mean()), -most, most))
