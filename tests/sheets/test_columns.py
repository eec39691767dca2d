import pytest

from marutsuke.sheets.columns import Columns
from marutsuke.sheets.questions import guess_questions
from marutsuke.sheets.score_columns import guess_score_columns
from tests.sheets.files import table_of

ONE_ITEM = {"total": "Content"}


def guesses(text):
    return [question.columns for question in guess_questions(table_of(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,answer,score,label,feedback\n1,a,1,Right,Good", [Columns((0,), 1)]),
        ("No.,受験番号,氏名,解答（70字以内）\n1,0429,葵,あ", [Columns((1,), 3, 2)]),
        (
            "No,年,組,番号,名前,問１,問２\n1,2,3,4,葵,あ,5",
            [Columns((1, 2, 3), 5, 4), Columns((1, 2, 3), 6, 4)],
        ),
        ("Name,Answer\nAna,cold", [Columns((), 1, 0)]),
        ("Student,Why?,What is 6×7?,Age\ns1,cold,42,15", [Columns((0,), 1), Columns((0,), 2)]),
        ("ID number,Email address,Response\n,a@example.org,cold", [Columns((1,), 2)]),
        ("id,score\n1,2", []),
        (
            "姓,名,メールアドレス,状態,評点/10.00,問題 1,解答 1,正解 1\n"
            "森,葵,a@example.org,終了,0,なぜ,あ,い",
            [Columns((2,), 6, 0, only=(5, "なぜ"))],
        ),
        (
            "Timestamp,Username,Total score,Why?,Why? [Score],Why? [Feedback]\n"
            "2026/04/13 9:00 AM,a@example.org,1.00 / 1,cold,1.00 / 1,Good",
            [Columns((1,), 3)],
        ),
    ],
)
def test_columns_are_guessed(text, expected):
    assert guesses(text) == expected


def test_a_row_per_student_and_question_is_split_and_loses_no_row():
    questions = guess_questions(
        table_of("学籍番号,設問,解答\n1,問1,あ\n1,問2,い\n2,問1 ,う\n2,,え")
    )
    assert [(question.title, question.columns.only) for question in questions] == [
        ("問1", (1, "問1")),
        ("問2", (1, "問2")),
        ("解答", (1, "")),
    ]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ("id,answer,score2,score", [3]),
        ("id,点数,解答", [1]),
        ("id,問1,点数", [2]),
        ("id,解答,点数,解答,点数", [2, 4]),
        ("id,解答,解答,点数", [None, 3]),
        ("id,問1,問2,問1 得点,問2の得点", [3, 4]),
        ("id,Why?,Why? [Score],How?,Points - How?", [2, 4]),
        ("id,Q1,Q2,Score", [None, None]),
        ("id,answer,Max score", [None]),
    ],
)
def test_each_question_finds_its_own_score(headers, expected):
    text = headers + "\n1" + ",x" * headers.count(",")
    table, alone = table_of(text), len(guesses(text)) == 1
    found = [guess_score_columns(table, it, ONE_ITEM, alone).get("total") for it in guesses(text)]
    assert found == expected


def test_items_are_matched_by_key_or_title_and_a_total_is_no_item():
    table = table_of("id,解答,点数,理由の点数,Ａ\n1,あ,3,1,2")
    items = {"A": "内容", "B": "理由", "C": "文末"}
    assert guess_score_columns(table, Columns((0,), 1), items) == {"A": 4, "B": 3}
