"""The annotation-error paper's detectors, and its ten-fold protocol for one annotator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from marutsuke.engine.arrays import Bools, Floats, Ints
from marutsuke.errors import InputError

DETECTORS = ("flag all", "time", "ling", "gaze", "ling+gaze", "ling-or-gaze")
FOLDS = 10

_COSTS = (0.01, 0.1, 1.0, 10.0, 100.0)
_MOST_THRESHOLDS = 100


@dataclass(frozen=True)
class Case:
    """One decision of one annotator."""

    wrong: bool
    seconds: float
    ling: Mapping[str, float]
    gaze: Mapping[str, float]


class Accuracy(NamedTuple):
    precision: float
    recall: float
    f: float


class _Fold(NamedTuple):
    train: Ints
    dev: Ints
    test: Ints


def cross_validate(cases: Sequence[Case], seed: int = 0) -> dict[str, Accuracy]:
    """Each detector's accuracy, as a mean over folds of 8 parts to train, 1 to tune, 1 to test."""
    if len(cases) < FOLDS:
        raise InputError(
            "Ten folds need at least ten decisions, and there are {count}.", count=len(cases)
        )
    wrong = np.array([case.wrong for case in cases])
    seconds = np.array([case.seconds for case in cases])
    ling, gaze = _matrix([case.ling for case in cases]), _matrix([case.gaze for case in cases])
    both = sparse.hstack([ling, gaze], "csr")
    folds, flagged = _folds(wrong, seed), np.zeros((len(DETECTORS), len(cases)), bool)
    for fold in folds:
        by_ling, by_gaze, by_both = (_svm(each, wrong, fold) for each in (ling, gaze, both))
        flags = [
            np.ones(len(cases), bool),
            _either(seconds, np.full(len(cases), -np.inf), wrong, fold.dev),
            by_ling > 0,
            by_gaze > 0,
            by_both > 0,
            _either(by_ling, by_gaze, wrong, fold.dev),
        ]
        flagged[:, fold.test] = np.array(flags)[:, fold.test]
    # With too few errors for every fold to have one, the folds are counted together.
    tests = [fold.test for fold in folds] if wrong.sum() >= FOLDS else [np.arange(len(cases))]
    means = np.mean([accuracy(flagged[:, test], wrong[test]) for test in tests], axis=0).T.tolist()
    return {name: Accuracy(*mean) for name, mean in zip(DETECTORS, means, strict=True)}


def accuracy(flags: Bools, wrong: Bools) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F of each set of flags, along the last axis. 0/0 counts as 0."""
    found, flagged, errors = (flags & wrong).sum(axis=-1), flags.sum(axis=-1), wrong.sum()
    return (
        found / np.maximum(flagged, 1),
        found / max(errors, 1),
        2 * found / np.maximum(flagged + errors, 1),
    )


def _folds(wrong: Bools, seed: int) -> list[_Fold]:
    """The errors are dealt evenly, since a part without any has no recall."""
    order = np.lexsort([np.random.default_rng(seed).random(len(wrong)), wrong])
    parts = [order[first::FOLDS] for first in range(FOLDS)]
    turns = (parts[first:] + parts[:first] for first in range(FOLDS))
    return [_Fold(np.concatenate(train), dev, test) for test, dev, *train in turns]


def _matrix(features: Sequence[Mapping[str, float]]) -> sparse.csr_array:
    """The constant feature keeps a file without fixations from having no column at all."""
    matrix = DictVectorizer().fit_transform([{"": 1.0, **each} for each in features])
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix)  # For liblinear.
    return sparse.csr_array(matrix)


def _svm(features: sparse.csr_array, wrong: Bools, fold: _Fold) -> Floats:
    """Every case's signed distance from the plane, with the cost that gives the best F on dev."""
    labels = wrong[fold.train]
    if labels.all() or not labels.any():
        return np.full(len(wrong), 1.0 if labels[0] else -1.0)
    machines = (LinearSVC(C=cost, dual=False).fit(features[fold.train], labels) for cost in _COSTS)
    scores = np.array([machine.decision_function(features) for machine in machines])
    return np.asarray(scores[accuracy(scores[:, fold.dev] > 0, wrong[fold.dev])[2].argmax()])


def _either(first: Floats, second: Floats, wrong: Bools, dev: Ints) -> Bools:
    """Flag what passes a threshold on either score, with the pair that gives the best F on dev."""
    firsts, seconds = _thresholds(first[dev]), _thresholds(second[dev])
    by_second = second[dev] > seconds[:, None]
    f = [accuracy((first[dev] > each) | by_second, wrong[dev])[2] for each in firsts]
    best_first, best_second = np.unravel_index(np.argmax(f), np.shape(f))
    return np.asarray((first > firsts[best_first]) | (second > seconds[best_second]))


def _thresholds(scores: Floats) -> Floats:
    """From flagging nothing to flagging everything."""
    steps = np.quantile(scores, np.linspace(0, 1, _MOST_THRESHOLDS), method="lower")
    return np.array([np.inf, *np.unique(steps)[::-1], -np.inf])
