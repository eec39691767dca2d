import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marutsuke.errors import InputError, TooLargeError
from marutsuke.sheets.table import MAX_FILE_BYTES, MAX_ROWS, read_table
from tests.sheets.files import cells_of, table_of

JAPANESE = "学籍番号,解答\r\n0429,髙さは①の10㎝だから。\r\n0430,周りを見なくなったということ。\r\n"


@pytest.mark.parametrize("encoding", ["cp932", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_japanese_excel_encodings(encoding):
    table = read_table(JAPANESE.encode(encoding))
    assert table.encoding == encoding
    assert table.headers == ["学籍番号", "解答"]
    assert table.rows[0] == (2, ["0429", "髙さは①の10㎝だから。"])


def test_an_accent_far_into_the_file_decides_the_encoding():
    text = "id,answer\n" + "".join(f"{n},{'plain ' * 20}\n" for n in range(3000)) + "x1,café\n"
    assert cells_of(read_table(text.encode("cp1252")))[-1] == ["x1", "café"]


def test_plain_ascii_is_called_utf8():
    assert table_of("id,answer\n1,a\n").encoding == "utf-8"


def test_shift_jis_means_what_excel_writes():
    assert read_table(JAPANESE.encode("cp932"), encoding="Shift_JIS").encoding == "cp932"


@pytest.mark.parametrize(
    ("encoding", "message"), [("utf-8", "Line 1 is not utf-8"), ("punycode", "Choose one of")]
)
def test_a_wrong_encoding_is_refused(encoding, message):
    with pytest.raises(InputError, match=message):
        read_table(JAPANESE.encode("cp932"), encoding=encoding)


@pytest.mark.parametrize(
    "text",
    [
        "id;answer\n1;a, b, c\n2;d, e, f\n",
        "sep=;\nid;answer\n1;a, b, c\n2;d, e, f\n",
        "Pupil\tWhy, and how?\r1\ta, b, c\r2\td, e, f",
        'id, answer\n1, "a, b, c"\n2, "d, e, f"\n',
    ],
)
def test_separators(text):
    assert cells_of(table_of(text)) == [["1", "a, b, c"], ["2", "d, e, f"]]


def test_one_column_may_hold_commas():
    assert cells_of(table_of("answer\ncold, wet\nwarm\n")) == [["cold, wet"], ["warm"]]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text(' ,;\t|"\n\r=aあ²１', max_size=12), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_text_is_kept_as_given(texts, delimiter):
    rows = [[f"S{number}", text] for number, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["id", "answer"], *rows])
    assert cells_of(table_of(file.getvalue())) == rows


@pytest.mark.parametrize(
    "text",
    [
        'id,answer\n1,fine\n2,"never closed\n3,lost\n',
        'id,answer\n1,fine\n2,"opens\n3,"quoted"\n',
        'id,answer\n1,fine\n2,"opens\n3,lost\n4,about 5"\n5,fine\n',
        'name,answer\nAna,fine\nBo,"opens\nCy,lost\nDi,about 5"\n',
    ],
)
def test_a_stray_quote_never_swallows_answers(text):
    with pytest.raises(InputError, match="Row 3: a double quote"):
        table_of(text)


@pytest.mark.parametrize("answer", ["Reasons:\n1, cold\n2, wet", "x,y\n3,4\n5,6", "a\nWell, yes"])
def test_a_list_in_an_answer_is_not_taken_for_rows(answer):
    assert cells_of(table_of(f'id,answer\n0429,"{answer}"\n0430,b\n'))[0] == ["0429", answer]


@pytest.mark.parametrize(
    "text",
    [
        "id,answer\n1,fine\n2,cold, wet\n3,fine\n",
        "id,answer\n1,first line\nsecond line\n3,fine\n4,fine\n",
        "name,answer\nAna,first line\nsecond line\nBo,fine\n",
    ],
)
def test_a_ragged_row_is_named(text):
    with pytest.raises(InputError, match="Row 3 should have 2 cells"):
        table_of(text)


def test_empty_cells_at_the_end_may_be_left_out_or_added():
    table = table_of("id,answer,score\n1,a\n2\n3,c,1,,\n")
    assert cells_of(table) == [["1", "a", ""], ["2", "", ""], ["3", "c", "1"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n,,\r\n", "empty"),
        (b"id,answer\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither a workbook nor plain text"),
        (b"id,answer\n1," + b"a" * 200 + b"\0\n", "control codes"),
        (b"id,answer\n1," + b"a" * 200_000, "Row 2 has a cell of more than"),
    ],
    ids=["nothing", "blank", "header", "image", "null", "long"],
)
def test_files_without_a_table(data, message):
    with pytest.raises(InputError, match=message):
        read_table(data)


def test_the_row_limit_is_exact():
    text = "Quiz\nid,answer\n" + "".join(f"{number},a\n" for number in range(MAX_ROWS))
    assert len(table_of(text).rows) == MAX_ROWS
    with pytest.raises(TooLargeError, match="200,000 rows"):
        table_of(text + "x1,a\n")


def test_size_limits():
    with pytest.raises(TooLargeError, match="50 MB"):
        read_table(bytes(MAX_FILE_BYTES + 1))
    with pytest.raises(TooLargeError, match="1,000 columns"):
        table_of("id,answer" + ",x" * 1000 + "\n1,a" + ",x" * 1000)
