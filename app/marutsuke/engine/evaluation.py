"""How well a scorer does on answers that it has not seen."""

from dataclasses import dataclass

import numpy as np

from marutsuke.engine.metrics import qwk, rmse
from marutsuke.engine.replay import GradedSet
from marutsuke.engine.scoring import Progress, Scorer, ignore_progress
from marutsuke.engine.threshold import fit_threshold
from marutsuke.errors import InputError

TARGETS = (0.0, 0.02, 0.04, 0.06, 0.08, 0.10, 0.15)


@dataclass(frozen=True)
class Evaluation:
    """Figures for the total score of every answer outside the training sample."""

    qwk: float
    rmse: float
    coverage: dict[float, float]
    """By target: the largest share that the confidence's ranking allows the model to score."""


def evaluate(
    graded: GradedSet,
    scorer: Scorer,
    train_size: int,
    seed: int,
    progress: Progress = ignore_progress,
) -> Evaluation:
    """Train on `train_size` distinct answers drawn at random, and test on the rest."""
    require_test_answers(graded, train_size)
    train, test = np.split(
        np.random.default_rng(seed).permutation(len(graded.levels)), [train_size]
    )
    predictions = scorer.score(graded.rubric, graded.grades_on(train), progress)
    answers, total = np.repeat(test, graded.sizes[test]), graded.rubric.total
    predicted, truth = predictions.levels[answers], graded.levels[answers]
    loss, confidence = total.loss(predicted, truth), predictions.total_confidence[answers]
    return Evaluation(
        qwk=qwk(total.points(predicted), total.points(truth)),
        rmse=rmse(float(loss.sum()), len(answers)),
        coverage={target: fit_threshold(confidence, loss, target).coverage for target in TARGETS},
    )


def require_test_answers(graded: GradedSet, train_size: int) -> None:
    if train_size >= len(graded.levels):
        raise InputError(
            "Training on {size} answers leaves none to test: the file has {units} distinct ones.",
            size=train_size,
            units=len(graded.levels),
        )
