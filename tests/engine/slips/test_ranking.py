from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from marutsuke.engine.rubric import UNJUDGED, Item, Rubric
from marutsuke.engine.scoring import Pool
from marutsuke.engine.slips.behaviour import Behaviour
from marutsuke.engine.slips.ranking import Grades, Reason, rank

RUBRIC = Rubric((Item("score", (0, 1, 2)),))


def unlike_texts(count):
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), (count, 12))
    return ["".join(row) for row in letters]


def grades_of(levels, texts=None, rubric=RUBRIC, **known):
    levels = np.reshape(levels, (len(levels), len(rubric.items)))
    pool = Pool(texts or unlike_texts(len(levels)), "en")
    return Grades(rubric, pool, np.arange(len(levels)), levels, **known)


def test_the_grade_that_the_model_finds_least_likely_comes_first():
    model = np.array([[0.02, 0.03, 0.95], [0.9, 0.09, 0.01], [0.4, 0.5, 0.1], [np.nan] * 3])
    slips = rank(grades_of([2, 2, 1, 0], probabilities=[model]))
    assert slips.order.tolist() == [1, 2, 3, 0]
    assert [slips.reason(row).kind for row in range(4)] == ["none", "model", "close", "none"]
    assert slips.reason(1) == Reason("model", item=0, level=0)


def test_the_odd_one_among_near_identical_answers_needs_no_model():
    same = "植物は日光を受けて、水と二酸化炭素から養分を作るから"
    texts = [same, same + "。", "根が水を吸うため", same + "だ", "わかりません"]
    slips = rank(grades_of([2, 0, 1, 2, 0], texts))
    assert slips.order[0] == 1
    assert slips.reason(1) == Reason("twin", item=0, level=2, twin=0)
    assert slips.reason(2).kind == "none"


def test_a_grade_found_wrong_casts_no_doubt_on_its_twin():
    grades = replace(grades_of([2, 0]), units=np.array([0, 0]))
    assert rank(grades).reason(0).kind == "twin"
    assert rank(replace(grades, wrong=np.array([np.nan, 1]))).reason(0).kind == "none"


def test_the_reason_names_the_item_and_never_one_that_was_left_out():
    rubric = Rubric((Item("a", (0, 1)), Item("b", (0, 1))))
    sure = np.array([[0.99, 0.01]] * 3)
    levels = [[0, 1], [0, UNJUDGED], [UNJUDGED, UNJUDGED]]
    slips = rank(grades_of(levels, rubric=rubric, probabilities=[sure, sure]))
    assert slips.order.tolist() == [0, 1, 2]
    assert slips.reason(0) == Reason("model", item=1, level=0)
    assert slips.reason(2).kind == "none"


def test_on_a_fine_scale_a_near_miss_is_no_slip():
    bell = np.exp(-(((np.arange(101) - 70) / 10) ** 2))
    rubric = Rubric((Item("score", tuple(range(101))),))
    model = np.tile(bell / bell.sum(), (2, 1))
    near, far = rank(grades_of([72, 20], rubric=rubric, probabilities=[model])).chance
    assert near < 0.05 < 0.5 < far


def test_no_grades():
    assert rank(grades_of(np.zeros(0, int))).order.tolist() == []


def synthetic_graders(count=1600):
    """Grader 0 slips in a hurry, 1 when slow, 2 after a change of mind, 3 after wavering."""
    rng = np.random.default_rng(0)
    graders, sign = np.arange(count) % 4, rng.random((4, count)) < 0.15
    wrong = rng.random(count) < np.where(sign[graders, np.arange(count)], 0.7, 0.03)
    behaviour = [
        Behaviour(
            seconds=rng.lognormal(2, 0.2) * (0.2 if quick else 5 if slow else 1),
            changes=int(changed),
            symbols=[["NT", "NT", *(["EA", "EB"] * 3 if wavered else []), "EA"]],
        )
        for quick, slow, changed, wavered in sign.T
    ]
    levels = rng.integers(3, size=count)
    return grades_of(levels, graders=graders + 10, behaviour=behaviour), wrong


def checked(grades, wrong, count):
    return replace(grades, wrong=np.where(np.arange(len(wrong)) < count, wrong, np.nan))


def test_it_learns_each_graders_own_sign_of_a_slip():
    grades, wrong = synthetic_graders()

    def unseen(known):
        return roc_auc_score(wrong[800:], rank(known).chance[800:])

    learnt = checked(grades, wrong, 800)
    assert unseen(grades) == pytest.approx(0.5, abs=0.06)
    assert unseen(checked(grades, wrong, 100)) < unseen(learnt)
    assert unseen(learnt) > 0.8
    assert unseen(learnt) > unseen(replace(learnt, graders=None)) + 0.05

    slips = rank(learnt)
    firsts = [next(row for row in slips.order if row >= 800 and row % 4 == n) for n in range(4)]
    assert [slips.reason(row).kind for row in firsts] == ["quick", "slow", "changes", "looks"]


@pytest.mark.parametrize("labels", [[1, 1, 1, 1, 1], [0, 1, 0, 0, 1, 0, 1, 1]])
def test_a_few_meaningless_labels_barely_move_the_order(labels):
    grades, _ = synthetic_graders(400)
    model = np.random.default_rng(1).dirichlet([0.5] * 3, 400)
    grades = replace(grades, probabilities=[model])
    after = rank(checked(grades, np.resize(labels, 400), len(labels)))
    assert len(np.intersect1d(rank(grades).order[:80], after.order[:80])) >= 64
    assert after.chance.mean() < 2 * rank(grades).chance.mean()
