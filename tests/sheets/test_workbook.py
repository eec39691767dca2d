import io

import pytest
import xlsxwriter

from marutsuke.errors import InputError, TooLargeError
from marutsuke.sheets.grid import MAX_CELLS
from marutsuke.sheets.table import MAX_ROWS, read_table
from marutsuke.sheets.workbook_size import MAX_UNPACKED_BYTES
from tests.sheets.files import cells_of, part_of, with_part, workbook

ANSWERS = [["id", "answer"], [1, "cold"]]


def sheet_of(rows):
    return f"<worksheet><sheetData>{rows}</sheetData></worksheet>"


def test_cells_read_as_excel_shows_them():
    rows = [["0429", " 10²\r\n㎝ ", 0.1 + 0.2], [20260001234, True, 2.0]]
    table = read_table(workbook(答案=[["小テスト"], [], ["id", "answer", "score"], *rows]))
    assert (table.sheet, table.encoding, table.header_row) == ("答案", None, 3)
    assert table.rows == [(4, ["0429", " 10²\r\n㎝ ", "0.3"]), (5, ["20260001234", "TRUE", "2"])]


def test_a_formula_error_is_not_a_blank_and_far_formatting_is_harmless():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["id", "answer"])
        sheet.write("A2", 1)
        sheet.write_formula("B2", "=water", None, "#NAME?")
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert cells_of(read_table(file.getvalue())) == [["1", "#NAME?"]]


def test_the_sheet_with_answers_is_chosen_unless_another_is_asked_for():
    data = workbook(Empty=[], Roll=[["id", "name"], [1, "Ana"], [2, "Bo"]], Quiz=ANSWERS)
    table = read_table(data)
    assert (table.sheet, table.sheets) == ("Quiz", ["Empty", "Roll", "Quiz"])
    assert read_table(data, sheet="Roll").headers == ["id", "name"]
    with pytest.raises(InputError, match="Its sheets are: Empty, Roll, Quiz"):
        read_table(data, sheet="Test")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('<row><c r="A1"><v>1</v></c><c r="XFD1048576"><v>1</v></c></row>', "stray cells"),
        (
            "<row><c><v>1</v></c></row><row r='999999'>" + "<c/>" * 900 + "<c><v>1</v></c></row>",
            "stray cells",
        ),
        ("<row><c><v>1</v></c></row>" * (MAX_ROWS + 100), "200,000 rows"),
        ('<row><c t="s"><v>0</v></c></row>' * 10_000, "unpacks to more than"),
        ('<row><c r="A1" t="s"><v>0</v></c></row>' * 10_000, "unpacks to more than"),
        ('<row><c r="A1"><v>1</v></c><c r="ALL900000"><v>1</v></c></row>', "stray cells"),
    ],
    ids=["sparse", "sparse without references", "long", "copies", "tidy copies", "tidy sparse"],
)
def test_a_small_file_cannot_ask_for_all_the_memory(rows, message):
    data = with_part(workbook(Quiz=[["a" * 30_000]]), sheet_of(rows))
    with pytest.raises(TooLargeError, match=message):
        read_table(data)


def test_millions_of_empty_strings_are_refused():
    strings = "<sst>" + "<si/>" * (MAX_CELLS + 1) + "</sst>"
    with pytest.raises(TooLargeError):
        read_table(with_part(workbook(Quiz=ANSWERS), strings, "xl/sharedStrings.xml"))


def test_a_zip_bomb_is_refused():
    with pytest.raises(TooLargeError, match="unpacks to more than 200 MB"):
        read_table(with_part(workbook(Quiz=ANSWERS), bytes(MAX_UNPACKED_BYTES)))


def test_parts_that_hold_no_cells_need_not_be_well_formed():
    data = with_part(workbook(Quiz=ANSWERS), "<xml><br></xml>", "xl/drawings/vmlDrawing1.vml")
    assert cells_of(read_table(data)) == [["1", "cold"]]


def test_damaged_and_foreign_workbooks_get_a_message():
    data = workbook(Quiz=ANSWERS)
    for bad in (
        data[: len(data) // 2],
        with_part(data, part_of(data)[:-120]),
        with_part(data, sheet_of('<row><c t="s"><v>99</v></c></row>')),
        with_part(data, "<office/>", "content.xml"),
        b"\xd0\xcf\x11\xe0" + bytes(600),
    ):
        with pytest.raises(InputError, match="Save it as xlsx or CSV"):
            read_table(bad)
