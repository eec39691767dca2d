"""The experiment of Funayama et al. 2022, sections 3.4 and 3.5, apart from its models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from marutsuke.engine.arrays import Floats, Ints
from marutsuke.engine.metrics import qwk, rmse
from marutsuke.engine.rubric import Part, Rubric
from marutsuke.engine.scoring import ConfidenceName, Predictions
from marutsuke.engine.threshold import fit_threshold
from marutsuke.errors import InputError

FOLDS = 5
GRADED = 250
TESTED = 250
LEAST_TESTED = 25
TARGETS = (0.0, 0.02, 0.04, 0.06, 0.08, 0.10)
METHODS: tuple[ConfidenceName, ...] = ("posterior", "trust", "variance")


@dataclass(frozen=True)
class Split:
    """Rows of a pool. Each fold trains on the dev sets but its own."""

    dev: Sequence[Ints]
    test: Ints


@dataclass(frozen=True)
class Outcome:
    """One method on one question's test answers: the mean over its items and folds."""

    qwk: float
    rmse: float
    """With every answer scored by the model."""
    filtered_rmse: Sequence[float]
    """For each of TARGETS, once people have graded the answers below τ."""
    coverage: Sequence[float]


Outcomes = Mapping[ConfidenceName, Outcome]


def dev_sets(rows: Ints, seed: int) -> list[Ints]:
    """The rows, dealt at random into five sets."""
    return np.array_split(np.random.default_rng(seed).permutation(rows), FOLDS)


def draw_rows(units: int, seed: int) -> Ints:
    """The answers that take part: 250 graded ones, then up to 250 to test on."""
    if units < GRADED + LEAST_TESTED:
        raise InputError(
            "The paper's protocol needs at least {least} different answers, but there are {count}.",
            least=GRADED + LEAST_TESTED,
            count=units,
        )
    return np.random.default_rng(seed).permutation(units)[: GRADED + TESTED]


def outcome(rubric: Rubric, levels: Ints, split: Split, folds: Sequence[Predictions]) -> Outcome:
    """`folds` holds the predictions of the model that left out each dev set, in their order."""
    figures = [
        _test(part, levels, split, folds, predictions)
        for part in rubric.parts("item")
        for predictions in folds
    ]
    agreement, filtered = (np.mean(each, axis=0) for each in zip(*figures, strict=True))
    return Outcome(*agreement.tolist(), *filtered.T.tolist())


def _test(
    part: Part, levels: Ints, split: Split, folds: Sequence[Predictions], tested: Predictions
) -> tuple[Floats, Floats]:
    # Appendix C: 50 answers give an unsteady τ, so one τ comes from the dev sets pooled.
    pairs = list(zip(folds, split.dev, strict=True))
    dev_confidence = np.concatenate([fold.confidence_in(part)[dev] for fold, dev in pairs])
    dev_loss = np.concatenate([part.loss(fold.levels, levels)[dev] for fold, dev in pairs])

    predicted, graded = tested.levels[split.test], levels[split.test]
    loss, confidence = part.loss(predicted, graded), tested.confidence_in(part)[split.test]
    accepted = [fit_threshold(dev_confidence, dev_loss, e).accepts(confidence) for e in TARGETS]
    return (
        np.array([qwk(part.points(predicted), part.points(graded)), rmse(loss.sum(), len(loss))]),
        np.array([(rmse(loss[rows].sum(), len(loss)), rows.mean()) for rows in accepted]),
    )
