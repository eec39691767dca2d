import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from marutsuke.cli import app
from tests.sheets.files import workbook

ROWS = [["小テスト"], ["学籍番号", "問1", "問2"], ["0429", "髙い所", ""], ["0430", "低い所", "水"]]


def inspect(tmp_path, data, *options):
    (tmp_path / "answers").write_bytes(data)
    result = CliRunner().invoke(app, ["inspect", str(tmp_path / "answers"), *options])
    assert result.exit_code == 0, result.exception
    return result.stdout


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("\r\n".join(map(",".join, ROWS)).encode("cp932"), ["--encoding", "cp932"]),
        (workbook(前期=[["id", "answer"], [1, "a"]], 後期=ROWS), ["--sheet", "後期"]),
    ],
    ids=["csv", "xlsx"],
)
def test_json_lists_every_question_and_answer(tmp_path, data, options):
    def answers(first, second):
        return [{"external_id": "0429", "text": first}, {"external_id": "0430", "text": second}]

    assert json.loads(inspect(tmp_path, data, "--json", *options)) == {
        "questions": [
            {"title": "問1", "answers": answers("髙い所", "低い所")},
            {"title": "問2", "answers": answers("", "水")},
        ]
    }


def test_the_summary_says_what_was_chosen(tmp_path):
    summary = inspect(tmp_path, workbook(後期=ROWS))
    assert "Sheet: 後期" in summary
    assert "Header: row 2" in summary
    assert "Answers: 2 (1 blank), with ids from 学籍番号" in summary


def test_a_bad_file_gets_a_message_and_no_traceback(tmp_path):
    (tmp_path / "answers.csv").write_text("id,answer\n1,a\n1,b\n")
    command = [sys.executable, "-c", "from marutsuke.cli import main; main()", "inspect"]
    result = subprocess.run([*command, tmp_path / "answers.csv"], capture_output=True)
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.startswith(b"Error: Rows 2 and 3")
