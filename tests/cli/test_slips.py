import json

import pytest
from typer.testing import CliRunner

from marutsuke.cli import app
from tests.engine.slips.simulated import annotator
from tests.engine.synthetic import answers, save


def slips(*arguments):
    result = CliRunner().invoke(app, ["slips", *map(str, arguments)])
    assert result.exit_code == 0, result.exception
    return result.stdout


@pytest.mark.parametrize("language", ["en", "ja"])
def test_rank_puts_planted_slips_first(tmp_path, language):
    texts, points = answers(120, language, slips=0)
    scores = points.sum(axis=1)
    full = int(scores.argmax())
    flipped = int((scores == 0).argmax())
    scores[flipped] = 2
    texts, scores = [*texts, texts[full], "", ""], [*scores, 0, 2, 0]
    file = save(tmp_path / "graded.csv", texts, {"score": scores})

    ids = json.loads(slips("rank", file, "--encoder", "none", "--json"))["ids"]
    assert sorted(map(int, ids)) == list(range(123))
    assert set(ids[:3]) == {str(flipped), "120", "121"}
    assert f"{full} says nearly the same and got 2" in slips("rank", file, "--encoder", "none")


def write(tmp_path, *lines):
    path = tmp_path / "work.jsonl"
    path.write_text("\n".join(json.dumps(line, ensure_ascii=False) for line in lines), "utf-8-sig")
    return path


def test_evaluate_prints_a_row_for_each_annotator_and_their_mean(tmp_path):
    file = write(tmp_path, *annotator("A0", 60), *annotator("A1", 40, seed=1))
    figures = json.loads(slips("evaluate", file, "--json"))
    first, second = (figures["annotators"][name]["gaze"]["f"] for name in ("A0", "A1"))
    assert figures["mean"]["gaze"]["f"] == pytest.approx((first + second) / 2)

    header, _, *rows = (line.split("|")[1:-1] for line in slips("evaluate", file).splitlines()[2:])
    assert [row[0].strip() for row in rows] == ["A0", "A1", "Mean"]
    cells = dict(zip(map(str.strip, header), map(str.split, rows[0]), strict=True))
    assert (cells["flag all"][1], cells["gaze"][2]) == ("1.00", f"{first:.2f}")


def test_evaluate_names_an_annotator_with_too_few_decisions(tmp_path):
    file = write(tmp_path, *annotator("A0", 9))
    error = CliRunner().invoke(app, ["slips", "evaluate", str(file)]).exception
    assert str(error) == "A0: Ten folds need at least ten decisions, and there are 9."
