import numpy as np
import pytest

from marutsuke.engine.protocol import Split, dev_sets, draw_rows, outcome
from marutsuke.engine.rubric import Item, Rubric
from marutsuke.engine.scoring import Predictions
from marutsuke.errors import InputError


def predictions(levels, confidence):
    column, nothing = np.array(confidence)[:, None], np.zeros(len(levels), bool)
    return Predictions(
        np.array(levels)[:, None], column, column[:, 0], nothing[:, None], nothing, nothing, False
    )


def test_one_tau_from_the_pooled_dev_sets_filters_each_folds_test_answers():
    graded = np.array([1, 0, 1, 0, 1, 0, 1, 0])[:, None]
    split = Split(dev=[np.array([0, 1]), np.array([2, 3])], test=np.arange(4, 8))
    # Pooled, the dev answers run 0.9 right, 0.8 right, 0.7 wrong, 0.6 right, so τ is 0.8.
    # Each fold is sure and wrong on its own training rows, which must not count.
    first = predictions([1, 0, 0, 1, 1, 0, 0, 0], [0.9, 0.6, 1, 1, 0.85, 0.8, 0.7, 0.1])
    second = predictions([0, 1, 1, 1, 0, 0, 1, 0], [1, 1, 0.8, 0.7, 0.95, 0.5, 0.5, 0.5])

    result = outcome(Rubric((Item("a", (0, 3)),)), graded, split, [first, second])

    assert result.coverage == pytest.approx([(2 / 4 + 1 / 4) / 2] * 6)
    assert result.filtered_rmse == pytest.approx([(0 + 0.5) / 2] * 6)
    assert (result.qwk, result.rmse) == pytest.approx((0.5, 0.5))


def test_the_papers_sizes():
    rows = draw_rows(2000, seed=0)
    sets = dev_sets(rows[:250], seed=0)
    assert len(set(rows)) == 500
    assert [len(dev) for dev in sets] == [50] * 5
    assert set(np.concatenate(sets)) == set(rows[:250])


def test_too_few_answers_are_refused():
    with pytest.raises(InputError, match="at least 275 different answers, but there are 260"):
        draw_rows(260, seed=0)
