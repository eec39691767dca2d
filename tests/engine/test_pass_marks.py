import numpy as np
import pytest

from marutsuke.engine.pass_marks import Scale, Sitting, next_to_grade

THREE_POINTS = Scale(0, 3, 1, 1)


def asked(points, variance, cuts, scales=None):
    points, variance = np.array([points], float), np.array([variance], float)
    sitting = Sitting(scales or [THREE_POINTS] * points.shape[1], points, variance)
    _, questions = next_to_grade(sitting, cuts)
    return questions.tolist()


@pytest.mark.parametrize(
    ("points", "variance", "cuts", "expected"),
    [
        ([2, 2], [0.05, 0.2], [4], [1]),  # Exactly on it: the more doubtful answer goes first.
        ([2, 1], [0.05, 0], [4], [0]),  # One short.
        ([2, 1], [0.05, 0], [3.5], [0]),
        ([2, 2], [0, 0], [4], []),  # People graded both.
        ([2, 2], [0.001, 0], [4], []),  # The model is all but sure.
        ([2, 2], [0.05, 0.05], [2], []),  # Well clear.
        ([2, 2], [0.05, 0.05], [1, 5], [0]),  # Any cut counts.
        ([3, 0], [0.5, 0], [4], []),  # Full marks cannot rise.
        ([3, 0], [0.5, 0.1], [4], [1]),
        ([3, 0], [0, 0.5], [3], []),  # No marks cannot fall.
    ],
)
def test_who_is_borderline(points, variance, cuts, expected):
    assert asked(points, variance, cuts) == expected


def test_one_error_on_a_coarse_scale_carries_far():
    right_or_wrong = [Scale(0, 10, 10, 10), THREE_POINTS]
    assert asked([10, 2], [3, 0], [4], right_or_wrong) == [0]  # A 3% chance of losing all ten.


def test_totals_of_fractions_meet_a_cut_despite_rounding():
    tenths = [Scale(0, 0.7, 0.1, 0.1), Scale(0, 1, 0.1, 0.1)]
    assert 0.7 + 0.1 < 0.8
    assert asked([0.7, 0.1], [0.001, 0], [0.8], tenths) == [0]


def test_grading_whom_it_names_removes_most_wrong_decisions():
    rng = np.random.default_rng(0)
    truth = rng.binomial(3, rng.beta(3, 3, (4000, 1)), (4000, 6)).astype(float)
    chance = rng.uniform(0, 0.2, truth.shape)
    points = (truth + rng.choice([-1, 1], truth.shape) * (rng.random(truth.shape) < chance)).clip(
        0, 3
    )
    sitting = Sitting([THREE_POINTS] * 6, points, chance)

    def wrong():
        return ((points.sum(axis=1) >= 9) != (truth.sum(axis=1) >= 9)).sum()

    before = wrong()
    while len((cells := next_to_grade(sitting, [9]))[0]):
        points[cells], chance[cells] = truth[cells], 0

    assert wrong() < before / 5
    assert (chance == 0).mean() < 0.35
