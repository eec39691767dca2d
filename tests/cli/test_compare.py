import json

import pytest
from typer.testing import CliRunner

from marutsuke.cli import app
from tests.tiny_models import save_answers, save_bert


@pytest.fixture
def compare(tmp_path):
    file, tiny = save_answers(tmp_path / "q.csv", 70), save_bert(tmp_path / "tiny")
    command = ["compare", file, "--items", "light", "--answers", "50"]
    models = ["--encoder", "none", "--bert", tiny, "--epochs", "1"]
    return lambda *more: CliRunner().invoke(app, [*command, *models, *more], catch_exceptions=False)


def test_it_lists_every_confidence_and_recommends_one(compare):
    lines = compare().stdout.splitlines()
    assert {line.split()[1] for line in lines[1:5]} == {
        "expected-loss",
        "posterior",
        "trust",
        "variance",
    }
    assert lines[-1] == "Recommended, from 50 answers: --scorer kernel --confidence expected-loss"


def test_json_has_the_trials_best_first(compare):
    result = json.loads(compare("--json").stdout)
    coverages = [trial["coverage"] for trial in result["trials"]]
    assert len(coverages) == 4
    assert coverages == sorted(coverages, reverse=True)
    assert result["recommended"] == result["trials"][0]["choice"]
