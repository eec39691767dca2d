import json

import pytest
from typer.testing import CliRunner

from marutsuke.cli import app
from marutsuke.cli.graded_file import load_graded_set
from marutsuke.errors import InputError
from tests.engine.synthetic import answers, save


@pytest.fixture
def run(tmp_path):
    texts, points = answers(400)
    hidden = answers(400, seed=1)[1][:, 0]
    columns = {"score": points.sum(axis=1), "light": points[:, 0], "water": points[:, 1]}
    file = save(tmp_path / "q.csv", texts, {**columns, "hidden": hidden, "llm": hidden * 10})

    def invoke(command, *options):
        arguments = [command, file, "--encoder", "none", *options]
        output = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
        return json.loads(output) if "--json" in options else output

    return invoke


def test_simulate_sums_up_runs_that_their_seeds_reproduce(run):
    result = run("simulate", "--target", "0.15", "--runs", "2", "--seed", "4", "--json")
    first, second = result["runs"]
    assert (result["answers"], result["miss_rate"]) == (400, 0)
    assert result["human_share"] == (first["human_share"] + second["human_share"]) / 2 < 0.6
    assert result["rmse"] < first["rmse_bound"] <= 0.15
    alone = run("simulate", "--target", "0.15", "--seed", "5", "--json")
    assert alone["runs"] == [{**second, "rmse_bound": pytest.approx(second["rmse_bound"], 1e-4)}]


def test_surer_proofs_cost_more(run):
    options = [["--no-audit"], ["--confidence-level", "0.8"], ["--confidence-level", "0.999"]]
    shares = [run("simulate", *option, "--json")["human_share"] for option in options]
    assert shares[0] < shares[1] < shares[2]


def test_simulate_says_when_it_only_estimates(run):
    options = ["--items", "light,water", "--scope", "item", "--method", "dev", "--no-audit"]
    assert "(target 0.1, estimated)" in run("simulate", *options)


def test_evaluate_reports_accuracy_and_coverage(run):
    result = run("evaluate", "--train-size", "100", "--runs", "2", "--json")
    assert result["qwk"] > 0.9
    assert result["rmse"] < 0.12
    assert result["coverage"]["0.00"] < result["coverage"]["0.15"] == 1
    assert run("evaluate").startswith("QWK   0.9")


def test_evaluate_uses_outside_scores_only_when_told_to(run):
    assert run("evaluate", "--items", "hidden", "--json")["qwk"] < 0.3
    assert run("evaluate", "--items", "hidden", "--outside", "llm", "--json")["qwk"] > 0.95


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "--train-size", "400"], "leaves none to test"),
        (["evaluate", "--confidence", "trust"], "no confidence “trust”"),
        (["simulate", "--scorer", "bert", "--method", "forecast"], "trains once"),
        (["simulate", "--items", "heat"], "no column “heat”"),
    ],
)
def test_bad_options_name_their_cause(run, arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments)


@pytest.mark.parametrize(
    ("text", "language"), [("光が当たるから", "ja"), ("因为有阳光", "zh"), ("sunlight", "en")]
)
def test_the_language_is_told_from_the_script(tmp_path, text, language):
    save(tmp_path / "q.csv", [f"{text} {number}" for number in range(9)], {"score": range(9)})
    assert load_graded_set(tmp_path / "q.csv").pool.language == language
