import numpy as np
import pytest

from marutsuke.engine.replay import BLANK, graded_set
from marutsuke.errors import InputError


def replay(texts, points):
    return graded_set(texts, np.array(points, float)[:, None], ["score"], "en")


def test_identical_answers_become_one_unit_with_their_commonest_score():
    graded = replay(["yes", "no", " yes\n", "　", "yes", "Yes"], [0.5, 2, 2, 0.5, 2, 0.5])
    assert graded.pool.texts == ["yes", "no", "Yes"]
    assert graded.unit_of.tolist() == [0, 1, 0, BLANK, 0, 2]
    assert (graded.answers, graded.sizes.tolist()) == (6, [3, 1, 1])
    assert graded.rubric.items[0].points == (0, 0.5, 2)
    assert graded.levels[:, 0].tolist() == [2, 2, 1]


def test_an_item_that_nobody_earned_still_has_two_levels():
    assert replay(["a", "b"], [0, 0]).rubric.items[0].points == (0, 1)


@pytest.mark.parametrize(
    ("texts", "points", "message"),
    [
        (["a", "b"], [1, -1], "“score”: a score must be zero or more"),
        (["", " "], [0, 1], "blank"),
        (["a"] * 2000, range(2000), "different scores"),
    ],
)
def test_bad_sets_are_refused(texts, points, message):
    with pytest.raises(InputError, match=message):
        replay(texts, points)
