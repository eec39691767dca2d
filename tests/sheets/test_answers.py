import pytest

from marutsuke.errors import InputError
from marutsuke.sheets.answers import Reader, SheetAnswer, read_answers
from marutsuke.sheets.columns import Columns
from marutsuke.sheets.score_columns import score_distribution
from tests.sheets.files import table_of

SCORED = Columns((0,), 1, scores={"a": 2})


def scored(*cells):
    return table_of("id;解答;点数\n" + "".join(f"{n};あ;{cell}\n" for n, cell in enumerate(cells)))


def points(cell, levels):
    return read_answers(scored(cell), SCORED, {"a": levels})[0].scores.get("a")


def test_a_whole_row():
    table = table_of("年,組,番号,氏名,解答,点数,llm\n2,3,04, 葵 , 10² ,1,0.75\n2,3,05,,,,\n")
    assert read_answers(table, Columns((0, 1, 2), 4, 3, {"a": 5}, (6,))) == [
        SheetAnswer("2-3-04", " 10² ", "葵", {"a": 1}, {"llm": 0.75}, row=2),
        SheetAnswer("2-3-05", "", None, {}, {}, row=3),
    ]


def test_ids_are_text_and_near_matches_stay_apart():
    answers = read_answers(table_of("id,answer\n0429,a\n429,b\n"), Columns((0,), 1))
    assert [answer.external_id for answer in answers] == ["0429", "429"]


def test_without_an_id_column_rows_go_by_their_numbers():
    answers = read_answers(table_of("answer\na\n\nb\n"), Columns((), 0))
    assert [answer.external_id for answer in answers] == ["2", "4"]


def test_one_question_of_several_in_rows():
    table = table_of("id,question,answer,score\n1,Q1,a,0\n1,Q2,b,1\n2,Q2,c,1\n")
    answers = read_answers(table, Columns((0,), 2, only=(1, "Q2")))
    assert [answer.text for answer in answers] == ["b", "c"]
    assert score_distribution(Reader(table).rows((1, "Q2")), 3) == [("1", 2)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[(cell, 20) for cell in ("20　", "２０", "20.0", "20点", "20.00 / 20", "○", "◯", "〇")],
        *[(cell, 1.5) for cell in ("1,5", "１．５", "△")],
        *[(cell, 0) for cell in ("0", "×", "✕")],
        *[(cell, None) for cell in ("", "　", "-")],
    ],
)
def test_scores_as_teachers_type_them(cell, expected):
    assert points(cell, [20, 0, 1.5]) == expected


def test_a_rounded_score_finds_its_level():
    assert points("0.33", [0, 1 / 3, 1]) == 1 / 3


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("3", "3 is not on the rubric, which allows 0, 1, 2, 4"),
        ("-1", "-1 is not on the rubric"),
        ("△", "how many points is △ worth"),
        ("1 / 2", "“1 / 2” is not out of 4"),
        *[(cell, f"“{cell}” is not a number") for cell in ("欠席", "nan", "inf", "2²", "1e999")],
    ],
)
def test_a_bad_score_names_its_row_and_column(cell, message):
    with pytest.raises(InputError, match=f"Row 2, column “点数”: {message}"):
        points(cell, [0, 1, 2, 4])


def test_the_preview_counts_what_the_import_reads():
    table = scored("20　", "２０", "3", "", "〇", "○", "×", "欠席", "-")
    expected = [("3", 1), ("20", 2), ("×", 1), ("○", 2), ("欠席", 1), ("", 2)]
    assert score_distribution(table.rows, 2) == expected


@pytest.mark.parametrize(
    ("external_id", "message"),
    [
        (" 1", "Rows 2 and 3, column “id”: the id “1” is there twice"),
        ("", "Row 3, column “id”: the id is missing"),
        ("-", "the id is missing"),
        ("#N/A", "the id is missing"),
        ("2.02601E+11", "rounded the id"),
    ],
)
def test_bad_ids(external_id, message):
    with pytest.raises(InputError, match=message):
        read_answers(table_of(f"id,answer\n1,a\n{external_id},b\n"), Columns((0,), 1))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (Columns((0,), 3), "no column 4"),
        (Columns((-1,), 1), "no column 0"),
        (Columns((0,), 1, scores={"a": 2}, outside=(2,)), "“点数” is chosen for two purposes"),
        (Columns((0,), 1, only=(2, "9")), "No row"),
    ],
)
def test_impossible_mappings(columns, message):
    with pytest.raises(InputError, match=message):
        read_answers(scored("1"), columns)
