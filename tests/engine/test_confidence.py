import numpy as np
import pytest

from marutsuke.engine.confidence import (
    level_probabilities,
    posterior,
    total_confidence,
    trust_score,
    variance_confidence,
)

KNOWN = np.array([[0.0, 0], [0, 1], [3, 4], [6, 8]])
KNOWN_LEVELS = np.array([0, 0, 1, 2])


def trust(point, predicted, known=KNOWN, levels=KNOWN_LEVELS):
    return trust_score(np.array([point], float), np.array([predicted]), known, levels)[0]


def test_posterior_is_the_largest_probability_even_in_a_tie():
    probabilities = level_probabilities(np.log([[1.0, 6, 3], [2, 2, 1]]))
    assert probabilities[0] == pytest.approx([0.1, 0.6, 0.3])
    assert posterior(probabilities) == pytest.approx([0.6, 0.4])


def test_very_sure_posteriors_stay_in_order():
    sure, surer = posterior(level_probabilities(np.array([[20, 0], [25, 0]], np.float32)))
    assert sure < surer < 1


@pytest.mark.parametrize(
    ("point", "predicted", "expected"),
    [
        ((3, 0), 0, 4 / (3 + 4)),  # 3 from (0, 0), and 4 from (3, 4).
        ((3, 0), 1, 3 / (4 + 3)),
        ((6, 4), 2, 3 / (4 + 3)),  # The nearest of any other level counts: (3, 4).
        ((4.5, 6), 1, 0.5),  # Midway between two levels.
        ((3, 4), 1, 1.0),
        ((3, 4), 0, 0.0),
    ],
)
def test_trust_score_on_worked_cases(point, predicted, expected):
    assert trust(point, predicted) == pytest.approx(expected)


def test_a_level_without_examples_is_not_trusted():
    assert trust((3, 0), 3) == 0


def test_the_only_level_with_examples_is_not_trusted():
    assert trust((0, 0), 0, KNOWN[:2], KNOWN_LEVELS[:2]) == 0


def test_examples_of_two_levels_at_the_same_point_give_one_half():
    assert trust((1, 1), 0, np.ones((2, 2)), np.array([0, 1])) == 0.5


def test_trust_scores_of_many_rows_are_those_of_each_alone():
    points, predicted = np.tile([[3.0, 0], [6, 4], [3, 4]], (900, 1)), np.tile([0, 2, 1], 900)
    scores = trust_score(points, predicted, KNOWN, KNOWN_LEVELS)
    assert scores == pytest.approx(np.tile([4 / 7, 3 / 7, 1], 900))


def test_confidence_falls_as_variance_rises():
    confidence = variance_confidence(np.array([-1e-12, 0, 0.25, 1, 9]))
    assert confidence == pytest.approx([1, 1, 2 / 3, 1 / 2, 1 / 4])


def test_an_item_worth_twice_as_much_counts_four_times_in_the_total():
    confidence = np.array([[1.0, 0], [0, 1], [0.7, 0.7]])
    assert total_confidence(confidence, np.array([2.0, 1])) == pytest.approx([0.8, 0.2, 0.7])
