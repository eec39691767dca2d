import numpy as np
import pytest

from marutsuke.engine.models import item_model
from marutsuke.engine.models.comparison import Trial, compare, every_choice, recommend
from marutsuke.engine.rubric import UNJUDGED, Rubric
from marutsuke.engine.scoring import Pool, Runtime, ScorerChoice
from marutsuke.errors import InputError
from tests.tiny_models import RUBRIC, answers, save_bert

KERNEL, BERT = ScorerChoice(encoder="none"), ScorerChoice("bert")
TEXTS, LEVELS = answers(100)
POOL = Pool(TEXTS, "en")


def test_each_fold_is_tuned_once_for_all_three_confidences(tmp_path, monkeypatch):
    sizes, shares, fine_tune = [], [], item_model.fine_tune

    def counting(base, texts, *rest):
        sizes.append(len(texts))
        return fine_tune(base, texts, *rest)

    monkeypatch.setattr(item_model, "fine_tune", counting)
    choices = every_choice(KERNEL, ScorerChoice(encoder=save_bert(tmp_path), epochs=1))
    graded = LEVELS[:, :1].copy()
    graded[60:] = UNJUDGED

    trials = compare(
        choices, POOL, Rubric(RUBRIC.items[:1]), graded, 0.1, Runtime("cpu"), shares.append
    )

    assert sizes == [48] * 5
    assert {trial.choice for trial in trials} == set(choices)
    assert (trials[0].choice.name, trials[0].answers) == ("kernel", 60)
    assert trials[0].qwk > 0.9 > trials[1].qwk  # One epoch teaches an untrained model nothing.
    assert (shares == sorted(shares), shares[-1]) == (True, 1)


def test_random_grades_cannot_be_predicted_out_of_sample():
    noise = np.random.default_rng(1).integers(2, size=LEVELS.shape)
    [trial] = compare([KERNEL], POOL, RUBRIC, noise, 0.1, Runtime("cpu"))
    assert trial.qwk < 0.3
    assert trial.coverage < 0.4


def test_too_few_grades_are_refused():
    graded = LEVELS.copy()
    graded[49:, 1] = UNJUDGED
    with pytest.raises(InputError, match="at least 50 graded answers, but there are 49"):
        compare([KERNEL], POOL, RUBRIC, graded, 0.1, Runtime("cpu"))


@pytest.mark.parametrize(
    ("coverage", "rmse", "count", "expected"),
    [
        (0.60, 0.19, 250, BERT),
        (0.54, 0.19, 5000, KERNEL),
        (0.60, 0.19, 60, KERNEL),
        (0.60, 0.25, 250, KERNEL),
    ],
)
def test_only_a_clear_gain_displaces_the_kernel(coverage, rmse, count, expected):
    trials = [Trial(BERT, 0.7, rmse, coverage, count), Trial(KERNEL, 0.7, 0.2, 0.5, count)]
    assert recommend(trials).choice == expected


def test_without_a_kernel_the_most_coverage_wins():
    trials = [Trial(BERT, 0.7, 0.2, 0.5, 99), Trial(ScorerChoice("bert-gp"), 0.7, 0.2, 0.51, 99)]
    assert recommend(trials) == trials[1]
