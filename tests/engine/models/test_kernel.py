import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from marutsuke.engine.evaluation import evaluate
from marutsuke.engine.models import kernel, meaning, presence, regression
from marutsuke.engine.models.encoding import Encoding
from marutsuke.engine.models.features import views_of
from marutsuke.engine.models.kernel import KernelScorer
from marutsuke.engine.models.regression import KernelWeights, Regression
from marutsuke.engine.replay import graded_set
from marutsuke.engine.rubric import UNJUDGED, Item, Rubric
from marutsuke.engine.scoring import Pool
from tests.engine.synthetic import answers, question, scorer_for

TRAIN = np.arange(100)


def scored(graded, grades=None, meanings=None):
    grades = graded.grades_on(TRAIN) if grades is None else grades
    return KernelScorer(graded.pool, meanings).score(graded.rubric, grades)


def meanings_from(tokens):
    """Of texts whose token vectors are given, shaped (texts, tokens, width)."""
    encodings = [Encoding.of(own[None]) for own in tokens]
    return meaning.meanings_of(encodings, lambda some, _: some)


def coin_flips(count=300):
    """A question whose texts say nothing about its scores."""
    return question(count, slips=0.5)


@pytest.mark.parametrize("language", ["en", "ja"])
def test_it_learns_each_item(language):
    graded = question(300, language)
    predictions = scored(graded)
    assert (predictions.levels == graded.levels)[100:].mean() > 0.97
    assert predictions.total_confidence.mean() > 0.97
    for chances in predictions.probabilities:
        assert chances.min() > 0
        assert chances.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("slips", [0.1, 0.5])
def test_confidence_forecasts_the_loss(slips):
    graded = question(1500, slips=slips)
    predictions = scored(graded, graded.grades_on(np.arange(400)))
    loss = graded.rubric.total.loss(predictions.levels, graded.levels)
    for rows in np.split(np.arange(1500), [400]):
        expected = 1 - predictions.total_confidence[rows].mean()
        assert expected == pytest.approx(loss[rows].mean(), rel=0.3)


def test_toss_ups_lean_away_from_the_average_and_sure_answers_do_not():
    rubric = Rubric((Item("score", (0, 1, 2)),))
    chances = np.array([[0.45, 0.55, 0], [0, 0.55, 0.45], [0.1, 0.9, 0], [0, 0.9, 0.1]])
    predictions = kernel._decide(rubric, rubric.unjudged(4), [chances])
    assert predictions.levels.ravel().tolist() == [0, 2, 1, 1]
    assert 1 - predictions.total_confidence == pytest.approx(np.array([0.55, 0.55, 0.1, 0.1]) / 4)


def test_errors_that_go_together_lower_the_total_s_confidence():
    texts, points = answers(400, slips=0.15)
    twins = scored(graded_set(texts, points[:, [0, 0]], ["a", "b"], "en"))
    assert twins.total_confidence.mean() == pytest.approx(twins.confidence.mean(), abs=0.02)


def test_a_graded_row_is_predicted_as_if_it_had_been_left_out():
    graded = coin_flips(60)
    model = Regression(views_of(graded.pool, None))
    rows, weights = np.arange(40), KernelWeights(np.array([0.3, 0.2, 0.1]), 0.2)
    targets = graded.levels[rows] - 0.5
    without = model.predict(rows[1:], targets[1:], weights)[0]
    assert model.predict(rows, targets, weights)[0] == pytest.approx(without, abs=1e-3)


def test_what_a_scorer_keeps_between_refits_leaks_no_grades():
    graded = question(300, slips=0.2)
    used = KernelScorer(graded.pool)
    used.score(graded.rubric, graded.grades_on(np.arange(50, 200)))
    again = used.score(graded.rubric, graded.grades_on(TRAIN))
    assert again.confidence == pytest.approx(scored(graded).confidence, abs=1e-4)


@pytest.mark.parametrize("count", [0, 3, 200])
def test_it_claims_no_certainty_while_all_grades_are_the_same(count):
    graded = question(300)
    grades = graded.grades_on([])
    grades[:count] = 1
    predictions = scored(graded, grades)
    assert predictions.confidence.max() <= 0.75
    assert predictions.total_confidence.max() < 0.9


def test_items_may_be_graded_on_different_rows_or_none():
    graded = question(300)
    graded = replace(graded, rubric=Rubric((*graded.rubric.items, Item("new", (0, 1)))))
    grades = graded.rubric.unjudged(300)
    grades[:80, 0], grades[60:140, 1] = graded.levels[:80, 0], graded.levels[60:140, 1]
    predictions = scored(graded, grades)
    assert (predictions.levels[140:, :2] == graded.levels[140:]).mean() > 0.97
    assert predictions.confidence[:, 2] == pytest.approx(0.5)
    assert (predictions.graded == (grades != UNJUDGED)).all()


def test_outside_scores_help_and_may_have_gaps():
    graded = coin_flips()
    outside = np.column_stack([graded.levels[:, 0] * 7.0, np.full(300, np.nan), np.ones(300)])
    outside[::5, 0] = np.nan
    predictions = scored(replace(graded, pool=replace(graded.pool, outside=outside)))
    given = ~np.isnan(outside[:, 0])
    assert (predictions.levels == graded.levels)[given, 0].mean() > 0.97
    assert predictions.confidence[~given, 0].mean() < predictions.confidence[given, 0].mean() - 0.1


@pytest.mark.parametrize("texts_at_once", [70, 4096])
def test_one_phrase_in_a_long_answer_earns_its_mark(monkeypatch, texts_at_once):
    monkeypatch.setattr(meaning, "_TEXTS_AT_ONCE", texts_at_once)
    graded, rng = coin_flips(), np.random.default_rng(0)
    tokens, phrase = rng.normal(size=(300, 60, 64)), rng.normal(size=64)
    tokens += rng.normal(size=(300, 1, 64))  # What else each answer is about.
    for row in np.flatnonzero(graded.levels[:, 0]):
        start = rng.integers(56)
        tokens[row, start : start + 4] = phrase
    meanings = meanings_from(tokens)
    blurred = replace(meanings, phrases=meanings.whole)
    sharp, blunt = (scored(graded, meanings=each).levels for each in (meanings, blurred))
    assert (blunt == graded.levels)[:, 0].mean() < 0.95 < (sharp == graded.levels)[:, 0].mean()


def test_hashing_in_blocks_changes_no_score(monkeypatch):
    graded = question(300, slips=0.2)
    whole = scored(graded)
    monkeypatch.setattr(presence, "_CHUNK", 500)
    assert scored(graded).confidence == pytest.approx(whole.confidence, abs=1e-4)


def test_near_identical_answers_with_conflicting_grades_stay_uncertain():
    texts = [f"the bill of{' ' * (1 + number)}rights" for number in range(200)]
    graded = graded_set(texts, np.arange(200.0)[:, None] % 2, ["score"], "en")
    meanings = meanings_from(np.ones((200, 3, 8)))
    assert scored(graded, meanings=meanings).confidence == pytest.approx(0.5, abs=0.1)


def test_a_scale_of_a_hundred_points():
    texts, points = answers(600, slips=0)
    marks = points @ [30, 50] + np.random.default_rng(0).integers(21, size=600)
    graded = graded_set(texts, marks[:, None], ["score"], "en")
    assert evaluate(graded, scorer_for(graded), 200, seed=0).rmse < 0.08  # The noise alone is 0.06.


def test_labels_past_the_limit_are_not_regressed_on(monkeypatch):
    monkeypatch.setattr(kernel, "MOST_LABELS", 80)
    monkeypatch.setattr(regression, "MOST_LABELS", 80)
    graded = question(400)
    scorer = KernelScorer(graded.pool)
    for count in (70, 300):
        predictions = scorer.score(graded.rubric, graded.grades_on(np.arange(count)))
    assert scorer._regression._kernels.shape[1:] == (80, 80)
    assert (predictions.levels == graded.levels).mean() > 0.97


@pytest.mark.parametrize("language", ["en", "ja", "zh"])
@pytest.mark.parametrize("texts", [[], ["?"], ["a", "\x00", "\ud800", "😀", "あ" * 20_000] * 3])
def test_tiny_and_strange_pools(texts, language):
    rubric = Rubric((Item("score", (0, 1)),))
    graded = replace(question(1), pool=Pool(texts, language))
    predictions = scorer_for(graded).score(rubric, np.arange(len(texts))[:, None] % 2)
    assert predictions.levels.shape == (len(texts), 1)
    assert ((predictions.confidence > 0) & (predictions.confidence < 1)).all()


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import tests.engine.synthetic as s; s.scorer_for(s.question(20))", "torch"),
        ("import marutsuke.engine.planner, marutsuke.engine.forecast", "torch sklearn"),
    ],
)
def test_heavy_libraries_stay_unloaded(code, unwanted, pytestconfig):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.check_output(command, text=True, cwd=pytestconfig.rootpath).split()
    assert not set(unwanted.split()) & set(loaded)
