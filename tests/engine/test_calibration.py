from dataclasses import replace

import numpy as np
import pytest

from marutsuke.engine.calibration import accept, calibrate
from marutsuke.engine.rubric import UNJUDGED, Item, Rubric
from marutsuke.engine.scoring import Predictions
from marutsuke.engine.snapshot import Policy, Snapshot
from marutsuke.errors import InputError

RUBRIC = Rubric((Item("score", (0, 1)),))


def worked(method):
    """40 graded rows, of which the 11th and 21st most confident are wrong, and 60 open ones."""
    confidence = np.r_[1 - np.arange(40) / 100, np.repeat([0.99, 0.9], 30)]
    graded = np.r_[np.ones(40, int), np.full(60, UNJUDGED)][:, None]
    graded[[10, 20]] = 0
    known, nobody = graded != UNJUDGED, np.zeros(100, bool)
    predictions = Predictions(
        np.ones((100, 1), int), confidence[:, None], confidence, known, known[:, 0], nobody, True
    )
    sizes, lottery = np.ones(100, int), np.linspace(0, 1, 100)
    policy = Policy(method=method)
    return Snapshot(RUBRIC, policy, 100, sizes, graded, known[:, 0], nobody, lottery, predictions)


@pytest.mark.parametrize("size", [0, 1])
def test_dev_takes_tau_from_the_observed_errors(size):
    snapshot = replace(worked("dev"), sizes=np.full(100, size), answers=100 * size)
    thresholds = [calibrate(snapshot, RUBRIC.total, target) for target in (0.1, 0.2, 0.3)]
    assert [threshold.tau for threshold in thresholds] == pytest.approx([0.91, 0.81, 0.61])
    assert [threshold.coverage for threshold in thresholds] == [0.25, 0.5, 1]


def test_dev_rests_only_on_random_grades_that_the_model_did_not_learn_from():
    snapshot, most = worked("dev"), np.arange(100) >= 11
    trained_on = replace(snapshot.predictions, held_out=most)
    for spoilt in (replace(snapshot, random=most), replace(snapshot, predictions=trained_on)):
        with pytest.raises(InputError, match="at least 30 graded dev answers, and has 29"):
            calibrate(spoilt, RUBRIC.total, 0.1)


def test_forecast_spends_the_batch_s_budget_on_expected_loss():
    threshold = calibrate(worked("forecast"), RUBRIC.total, 0.1)
    assert (threshold.tau, threshold.coverage) == (0.99, 0.3)
    assert threshold.rmse == pytest.approx((0.3 / 100) ** 0.5)
    assert calibrate(worked("forecast"), RUBRIC.total, 0.19).coverage == 0.6


def test_a_large_group_goes_to_a_person_rather_than_use_up_the_budget():
    snapshot = worked("forecast")
    snapshot.sizes[40] = 201
    _, accepted = accept(replace(snapshot, answers=300), RUBRIC.total, 0.05)
    assert accepted.tolist() == list(range(41, 70))


@pytest.mark.parametrize("method", ["dev", "forecast"])
def test_grades_that_are_all_the_same_accept_nothing(method):
    snapshot = worked(method)
    snapshot.graded[:40] = 1
    assert calibrate(snapshot, RUBRIC.total, 0.3).tau is None
