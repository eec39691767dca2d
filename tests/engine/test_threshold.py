import numpy as np
import pytest

from marutsuke.engine.threshold import Threshold, fit_threshold

CONFIDENCE = np.array([0.9, 0.8, 0.8, 0.7, 0.6])
LOSS = np.array([0.0, 0.0, 0.25, 0.0, 1.0])


@pytest.mark.parametrize(
    ("target", "tau", "coverage", "summed_loss"),
    [
        (0.0, 0.9, 0.2, 0.0),
        (0.22, 0.9, 0.2, 0.0),  # The right answer at 0.8 falls with the wrong one beside it.
        (0.05**0.5, 0.7, 0.8, 0.25),  # An error that equals the target is within it.
        (0.5, 0.6, 1.0, 1.25),
    ],
)
def test_it_accepts_most_answers_within_the_target(target, tau, coverage, summed_loss):
    threshold = fit_threshold(CONFIDENCE, LOSS, target)
    assert (threshold.tau, threshold.coverage) == (tau, coverage)
    assert threshold.rmse == pytest.approx((summed_loss / 5) ** 0.5)
    assert threshold.accepts(CONFIDENCE).mean() == coverage


def test_accepting_nothing_is_a_result():
    threshold = fit_threshold(np.ones(5), LOSS, 0.1)
    assert threshold == Threshold(None, 0.0, 0.0)
    assert not threshold.accepts(np.ones(5)).any()


def test_a_group_counts_once_for_each_answer():
    sizes = np.array([1, 1, 4, 1, 1])
    repeated = fit_threshold(CONFIDENCE.repeat(sizes), LOSS.repeat(sizes), 0.36)
    assert fit_threshold(CONFIDENCE, LOSS, 0.36, sizes) == repeated
    assert repeated.tau == 0.7


def test_the_budget_is_the_whole_batch_s():
    assert fit_threshold(CONFIDENCE, LOSS, 0.1).tau == 0.9
    assert fit_threshold(CONFIDENCE, LOSS, 0.1, answers=25).tau == 0.7
