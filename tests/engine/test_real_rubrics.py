"""Scorers and the simulation on a rubric whose total is no plain sum."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from marutsuke.cli import app
from marutsuke.cli.graded_file import load_graded_set
from marutsuke.engine.models.bert import BertScorer
from marutsuke.engine.rubric import UNJUDGED, Item, Rubric
from marutsuke.engine.scoring import Pool, Runtime, ScorerChoice
from tests import tiny_models
from tests.engine.synthetic import answers, question, save, scorer_for

LIGHT = Item("light", (0, 3))
RUBRICS = {
    "deduction": Rubric((LIGHT, Item("water", (0, 2), deducts=True))),
    "condition": Rubric((LIGHT, Item("water", (0, 2), requires=("light",)))),
    "cap": Rubric((LIGHT, Item("water", (0, 3))), cap=3),
}


def noisy(rubric, count):
    graded = question(count, slips=0.1)
    levels = graded.levels.copy()
    if rubric.items[1].requires:
        levels[:, 1] *= levels[:, 0]
    return replace(graded, rubric=rubric, levels=levels)


@pytest.mark.parametrize("rubric", RUBRICS.values(), ids=RUBRICS)
def test_the_kernel_scorer_forecasts_the_loss_on_the_real_total(rubric):
    graded = noisy(rubric, 1500)
    predictions = scorer_for(graded).score(rubric, graded.grades_on(np.arange(500)))
    loss = rubric.total.loss(predictions.levels, graded.levels)[500:]
    assert 1 - predictions.total_confidence[500:].mean() == pytest.approx(loss.mean(), rel=0.25)


def test_a_tuned_scorer_learns_a_deduction(tmp_path):
    rubric, (texts, levels) = RUBRICS["deduction"], tiny_models.answers(260)
    tiny = tiny_models.save_bert(tmp_path, window=10)
    choice = ScorerChoice("bert-gp", encoder=tiny, epochs=6, learning_rate=3e-3)
    graded = np.where(np.arange(260)[:, None] < 200, levels, UNJUDGED)
    predictions = BertScorer(choice, Pool(texts, "en"), Runtime("cpu")).score(rubric, graded)
    assert (rubric.total.loss(predictions.levels, levels)[200:] == 0).mean() > 0.9


def test_simulate_reads_a_negative_column_as_a_deduction(tmp_path):
    texts, points = answers(600)
    columns = {"light": 3 * points[:, 0], "water": -2 * points[:, 1]}
    file = save(tmp_path / "graded.csv", texts, columns)
    options = ["--items", "light,water", "--encoder", "none", "--target", "0.25", "--runs", "1"]

    total = load_graded_set(Path(file), "light,water").rubric.total
    report = json.loads(CliRunner().invoke(app, ["simulate", file, *options, "--json"]).stdout)

    assert total.points(np.array([[1, 0], [1, 1], [0, 1]])).tolist() == [3, 1, 0]
    assert report["human_share"] < 0.6
    assert report["rmse"] <= 0.25
