import pytest

from marutsuke.errors import InputError
from marutsuke.sheets.export import write_csv, write_xlsx
from marutsuke.sheets.table import read_table
from tests.sheets.files import cells_of, part_of

HEADERS = ["id", "answer", "score"]
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "＝1", " =1", "\t1"]


def test_xlsx_keeps_text_as_text():
    texts = [
        *FORMULAS,
        "{=1}",
        "https://example.org",
        "髙\n橋",
        "_x000D_",
        "<r>a</r>",
        "<r><t>a&</r>",
    ]
    rows = [[f"0{number}", text, 1.5] for number, text in enumerate(texts)]
    data = write_xlsx(HEADERS, rows)
    assert cells_of(read_table(data)) == [[key, text, "1.5"] for key, text, _ in rows]
    assert "<f" not in part_of(data)
    assert "hyperlink" not in part_of(data)


def test_xlsx_has_numbers_blanks_and_a_frozen_header():
    sheet = part_of(write_xlsx(HEADERS, [["1", "a", 0.0], ["2", "b", None]]))
    assert "<v>0</v>" in sheet.split('r="C2"')[1].split("</c>")[0]
    assert 'r="C3"' not in sheet
    assert 'state="frozen"' in sheet


def test_xlsx_never_cuts_an_answer_short():
    with pytest.raises(InputError, match="Row 2, column “answer” is too long"):
        write_xlsx(HEADERS, [["1", "a" * 40_000, None]])


def test_csv_is_utf8_with_a_mark():
    data = write_csv(HEADERS, [["0429", 'あ;=1"', 2.0], ["2", "a", None], ["3", "b", -0.1 - 0.2]])
    assert data.decode() == (
        '\ufeff"id","answer","score"\r\n"0429","あ;=1""",2\r\n"2","a",""\r\n"3","b",-0.3\r\n'
    )


@pytest.mark.parametrize("text", FORMULAS)
def test_csv_disarms_formulas(text):
    assert write_csv([text], [[text]]).decode("utf-8-sig") == f'"\'{text}"\r\n' * 2
