import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from marutsuke.cli import app
from marutsuke.errors import InputError
from tests.tiny_models import save_answers, save_bert


def reproduce(*arguments):
    arguments = ["reproduce", *map(str, arguments)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.fixture
def tuning(tmp_path):
    return ["--encoder", save_bert(tmp_path / "tiny"), "--learning-rate", 0.003]


def test_an_easy_question_is_covered_within_the_target(tmp_path, tuning):
    file = save_answers(tmp_path / "q.csv", 300)
    output = reproduce(file, "--items", "light", *tuning, "--epochs", 5, "--folds", 2, "--json")
    result = json.loads(output)
    assert result["targets"] == [0, 0.02, 0.04, 0.06, 0.08, 0.1]
    for method in ("posterior", "trust", "variance"):
        assert result["questions"][0][method]["qwk"] > 0.9
        assert result["summary"][method]["coverage"]["mean"][-1] > 0.8
        assert result["summary"][method]["filtered_rmse"]["mean"][-1] <= 0.1


def test_it_prints_three_tables_and_draws_a_chart(tmp_path, tuning):
    files = [save_answers(tmp_path / name, 280) for name in ("問1.csv", "問2.csv")]
    items, chart = ["--items", "light,water", "--items", "water"], tmp_path / "chart.svg"

    output = reproduce(*files, *items, *tuning, "--epochs", 1, "--folds", 1, "--chart", chart)

    _, filtering, _, kappa, _, error = output.split("\n\n")
    assert filtering.count("±") == 3 * 2 * 6
    for table in (kappa, error):
        rows = [line.split("|")[1:3] for line in table.splitlines()[2:]]
        assert [name.strip() for name, _ in rows] == ["問1", "問2", "Avg."]
        one, two, mean = (float(value) for _, value in rows)
        assert mean == pytest.approx((one + two) / 2, abs=0.001)
    assert ElementTree.parse(chart).getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--items", "light"], r"small\.csv: .* at least 275"),
        (["--items", "soil"], r"large\.csv: .*soil"),
        (["--items", "light"] * 3, "once for each of 2 files"),
        (["--items", "light", "--chart", "absent/chart.svg"], "folder absent does not exist"),
    ],
)
def test_bad_input_is_refused_before_any_training(tmp_path, options, message):
    files = save_answers(tmp_path / "large.csv", 300), save_answers(tmp_path / "small.csv", 40)
    with pytest.raises(InputError, match=message):
        reproduce(*files, "--encoder", tmp_path / "no-model", *options)
