import pytest

from marutsuke.errors import InputError
from marutsuke.sheets.graded import read_graded

FILE = """id,answer,score2,score,ideas,style,llm,feedback
07,cold,9,3,2,1,0.5,Good
08,,9,0,0,0,0.25,No
"""


@pytest.fixture
def read(tmp_path):
    def read(text, *columns):
        path = tmp_path / "graded.csv"
        path.write_text(text, encoding="utf-8")
        return read_graded(path, *columns)

    return read


def test_other_columns_are_neither_answers_nor_the_score(read):
    graded = read(FILE)
    assert (graded.ids, graded.texts, graded.keys) == (["07", "08"], ["cold", ""], ["score"])
    assert graded.points.tolist() == [[3], [0]]
    assert graded.outside is None


def test_items_come_in_the_order_asked_for(read):
    graded = read(FILE, ["style", "Ideas"], ["llm"])
    assert graded.keys == ["style", "Ideas"]
    assert graded.points.tolist() == [[1, 2], [0, 0]]
    assert graded.outside.tolist() == [[0.5], [0.25]]


def test_japanese_headers(read):
    assert read("受験番号,解答,得点\n1,あ,２\n").points.tolist() == [[2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,answer,score\n1,a,1\n2,b,\n", "Row 3, column “score”: the score is missing"),
        ("id,answer\n1,a\n", "no column “score”. Its columns are: id, answer"),
        ("id,Q1,Q2,score\n1,a,b,1\n", "several questions"),
        ("id,score\n1,1\n", "No column of answers"),
    ],
)
def test_files_that_are_not_fully_graded(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot be read"):
        read_graded(tmp_path / "absent.csv")
