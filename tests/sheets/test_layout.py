import pytest

from marutsuke.errors import InputError
from tests.sheets.files import cells_of, table_of

BODY = "0429,cold,1\n0430,wet,0\n0431,,\n"
CELLS = [["0429", "cold", "1"], ["0430", "wet", "0"], ["0431", "", ""]]


@pytest.mark.parametrize("header", ["id,answer,score", "Pupil,Why?,Result"])
@pytest.mark.parametrize("titles", ["Quiz 3\n\n", "Quiz 3,,\n,,\n", "2026\n\n"])
def test_titles_are_skipped_and_rows_keep_their_numbers(titles, header):
    table = table_of(f"{titles}{header}\n{BODY}")
    assert (table.header_row, table.headers) == (3, header.split(","))
    assert [row.number for row in table.rows] == [4, 5, 6]


def test_labelled_values_above_the_header_are_skipped():
    assert table_of(f"科目,国語\n組,3\n番号,解答,点数\n{BODY}").header_row == 3


@pytest.mark.parametrize("ids", [("1", "2", "3"), ("Ana", "Bo", "Cy")])
def test_answers_that_read_like_headers_stay_answers(ids):
    table = table_of("Who,First?,Second?\n{},yes,a\n{},no,time\n{},class,b\n".format(*ids))
    assert (table.header_row, len(table.rows)) == (1, 3)


def test_a_file_without_a_header_keeps_its_first_answer():
    table = table_of(BODY)
    assert (table.header_row, table.headers, cells_of(table)) == (0, ["A", "B", "C"], CELLS)


def test_the_header_row_can_be_chosen():
    text = "Class,Teacher\nWho,Why?\nAna,cold\n\nBo,wet\n"
    assert table_of(text, header_row=2).headers == ["Who", "Why?"]
    assert len(table_of(text, header_row=0).rows) == 4
    with pytest.raises(InputError, match="Row 4 is empty"):
        table_of(text, header_row=4)


def test_a_header_of_two_rows_is_joined():
    table = table_of("番号,氏名,問1,,問2,\n,,解答,点数,解答,点数\n1,葵,あ,1,い,0\n")
    assert table.headers == ["番号", "氏名", "問1 解答", "問1 点数", "問2 解答", "問2 点数"]
    assert [row.number for row in table.rows] == [3]


@pytest.mark.parametrize(
    "footer", ["平均,,0.5\n", "Total,,1\nExported by the LMS\n", "\n以上\n", "id,answer,score\n"]
)
def test_footers_and_repeated_headers_are_not_students(footer):
    assert cells_of(table_of(f"id,answer,score\n{BODY}{footer}")) == CELLS


@pytest.mark.parametrize("last", ["Total,an answer,1", "\n0432,,", "\n,an answer,"])
def test_a_last_row_that_may_be_a_student_is_kept(last):
    assert len(table_of(f"id,answer,score\n{BODY}{last}").rows) == 4
