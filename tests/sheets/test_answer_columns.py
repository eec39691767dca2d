import pytest

from marutsuke.sheets.questions import guess_questions
from marutsuke.sheets.table import read_table
from tests.sheets.files import workbook

FORM = "タイムスタンプ,出席番号"
WHEN = "2026/07/01 10:05:00,1"


@pytest.mark.parametrize(
    ("header", "row", "titles"),
    [
        (f"{FORM},答えを書いてください,その理由", f"{WHEN},12,足した", None),
        (f"{FORM},回答,なぜですか。", f"{WHEN},12,足した", None),
        (f"{FORM},回答,担任", f"{WHEN},12,佐藤", ["回答"]),
        ("id,氏名,問1,問2 解答,問2の理由", "1,葵,冷える,12,足した", None),
        ("id,氏名,問1 解答,問1 内容,問1 コメント", "1,葵,冷える,○,よい", ["問1 解答"]),
        ("id,name,Question 1,Response 1", "1,Ai,Why?,It cools", ["Response 1"]),
        ("id,氏名,答えを書きなさい,答え方を説明しなさい", "1,葵,12,足した", None),
        ("id,氏名,問2 ア,問2 イ", "1,葵,3.5,酸素", None),
        ("id,氏名,問2,問2 内容,問2 配点", "1,葵,酸素,2,3", ["問2"]),
        (
            "ID,開始時刻,完了時刻,メール,名前,名前2,なぜ",
            "1,7/1/26,7/1/26,anonymous,,葵,冷える",
            ["なぜ"],
        ),
    ],
)
def test_no_question_is_lost_beside_another_and_nothing_else_becomes_one(header, row, titles):
    found = guess_questions(read_table(f"{header}\n{row}\n".encode()))
    assert [question.title for question in found] == (titles or header.split(",")[2:])


def test_an_answer_key_is_not_a_class():
    key, answers = [["問題", "解答", "配点"], ["問1", "冷える", 2]], [["番号", "問1"], [1, "あ"]]
    table = read_table(workbook(Key=key, Class=answers))
    assert (table.sheet, table.rivals) == ("Class", [])


def test_a_later_file_takes_the_ids_that_match_most():
    table = read_table(b"sis_id,id,answer\n13,12,a\n99,13,b\n")
    assert guess_questions(table, {"12", "13"})[0].columns.ids == (1,)
