"""Each system's export, and each trap that it sets."""

from dataclasses import replace

import pytest

from marutsuke.errors import InputError, TooLargeError
from marutsuke.sheets.answers import Reader
from marutsuke.sheets.grid import MAX_FILE_BYTES
from marutsuke.sheets.markup import plain_text
from marutsuke.sheets.questions import require_questions
from marutsuke.sheets.score_columns import guess_score_columns
from marutsuke.sheets.table import read_table
from tests.sheets.exports import CONTAINERS, PROMPTS, SYSTEMS, as_csv, zipped

ANSWERS = {"0429": ["髙さが10²㎝,\n冷えるから。", "a < b & c"], "0430": ["=水", ""]}
MOODLE = "Surname,First name,Email address,State,Started on,Completed,Time taken,Grade/10.00,"
CANVAS = "name,id,section,section_id,submitted,attempt,7: Why?,2,8: How?,2,n correct,n incorrect\n"


def read(data, **choices):
    """Each question's answers by student, and the rows left out."""
    reader = Reader(read_table(data.encode() if isinstance(data, str) else data, **choices))
    questions = {
        question.title: {it.external_id: it.text for it in reader.answers(question.columns)}
        for question in require_questions(reader.table)
    }
    return questions, [(it.row.number, it.reason) for it in reader.left_out]


def answers(data, **choices):
    return read(data, **choices)[0]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_export_is_recognised_and_read(system, language, container):
    data = CONTAINERS[container](SYSTEMS[system](ANSWERS, language))
    expected = [{who: texts[at] for who, texts in ANSWERS.items()} for at in (0, 1)]

    questions, left_out = read(data)

    assert read_table(data).format.name == ("sheet" if system.endswith("_sheet") else system)
    assert list(questions.values()) == expected[: 1 if system == "moodle_worksheet" else 2]
    assert left_out == []
    if not system.endswith("sheet"):
        assert list(questions) == PROMPTS[language]


@pytest.mark.parametrize(
    ("system", "maxima", "scores"),
    [
        ("moodle_quiz", [None, None], [None, None]),
        ("moodle_worksheet", [100], [4]),
        ("canvas_classic", [2, 2], [8, 10]),
        ("canvas_new", [None, None], [10, 15]),
        ("google_forms", [2, 3], [7, 10]),
        ("microsoft_forms", [None, None], [8, 11]),
    ],
)
@pytest.mark.parametrize("language", ["en", "ja"])
def test_full_marks_and_score_columns_come_from_the_file(system, maxima, scores, language):
    table = read_table(as_csv(SYSTEMS[system](ANSWERS, language)))
    questions = require_questions(table)
    found = [
        guess_score_columns(table, it.columns, {"a": ""}, len(maxima) == 1) for it in questions
    ]
    assert [question.max_points for question in questions] == maxima
    assert [each.get("a") for each in found] == scores


def test_a_split_name_is_joined_in_its_own_order():
    for language, name in (("ja", "森 葵"), ("en", "葵 森")):
        table = read_table(as_csv(SYSTEMS["moodle_quiz"](ANSWERS, language)))
        assert Reader(table).answers(require_questions(table)[0].columns)[0].name == name


def test_a_dash_is_no_answer_in_moodle_alone_and_its_text_is_not_html():
    rows = "A,a,a@x.org,Finished,,,,0,-\nB,b,b@x.org,Finished,,,,0,<b>1</b> - 2\n"
    assert answers(f"{MOODLE}Response 1\n{rows}") == {
        "Response 1": {"a@x.org": "", "b@x.org": "<b>1</b> - 2"}
    }
    assert answers("id,answer\n1,-\n") == {"answer": {"1": "-"}}


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("9 April 2026  11:50 AM", "13 April 2026  9:05 AM"),
        ("2026年 04月 13日 09:00", "2026年 04月 13日(月曜日) 10:00"),
        ("2026/04/13 11:00:00 午前 GMT+9", "2026/04/13 1:00:00 午後 GMT+9"),
        ("2026/01/02 9:00", "2026/02/01 9:00"),
    ],
)
def test_the_last_finished_attempt_counts_wherever_its_row_is(early, late):
    file = (
        f"{MOODLE}Response 1\n"
        f"A,a,a@x.org,Finished,{late},{late},1,0,second\n"
        f"A,a,a@x.org,Finished,{early},{early},1,0,first\n"
        f"A,a,a@x.org,In progress,{late},-,-,-,third\n"
        "B,b,b@x.org,-,-,-,-,-,-\n"
    )
    left_out = [(3, "attempt"), (4, "unfinished"), (5, "unfinished")]
    assert read(file) == ({"Response 1": {"a@x.org": "second"}}, left_out)
    assert answers(file, attempts="first") == {"Response 1": {"a@x.org": "first"}}
    assert answers(file, keep_rows={4}) == {"Response 1": {"a@x.org": "third"}}
    assert answers(file, skip_rows={2}) == {"Response 1": {"a@x.org": "first"}}


@pytest.mark.parametrize(
    "file",
    [
        "id,answer\n1,first\n1,second\n",
        "Timestamp,Username,Why?\n1/2/2026 9:00,a@x.org,first\n2/1/2026 9:00,a@x.org,second\n",
        "タイムスタンプ,学籍番号,氏名,なぜ。\n2026/4/1,7,葵,first\n2026/4/2,7,蓮,second\n",
        "Timestamp,Name,Why?\n2026/4/1 9:00,Ana,first\n2026/4/1 9:05,Ana,second\n",
    ],
    ids=["no times", "day or month", "a mistyped number", "a shared name"],
)
def test_rows_that_may_not_be_attempts_in_a_known_order_get_a_question(file):
    with pytest.raises(InputError, match=r"Rows 2 and 3.*first or last attempt"):
        read(file)
    (question,) = answers(file, attempts="last").values()
    assert list(question.values()) == ["second"]


def test_moodles_random_questions_are_split_by_text_across_columns():
    file = (
        f"{MOODLE}Question 1,Response 1,Question 2,Response 2\n"
        "A,a,a@x.org,Finished,,,,0,Why?,a why,How?,a how\n"
        "B,b,b@x.org,Finished,,,,0,How?,b how,When?,-\n"
    )
    assert answers(file) == {
        "Why?": {"a@x.org": "a why"},
        "How?": {"b@x.org": "b how", "a@x.org": "a how"},
        "When?": {"b@x.org": ""},
    }


def test_a_text_that_a_student_met_twice_is_two_questions():
    header = f"{MOODLE}Question 1,Response 1,Question 2,Response 2\n"
    assert answers(f"{header}A,a,a@x.org,Finished,,,,0,Explain.,one,Explain.,two\n") == {
        "Explain.": {"a@x.org": "one"},
        "Explain. (2)": {"a@x.org": "two"},
    }


def test_moodles_grades_report_says_which_report_to_download():
    rows = "A,a,a@x.org,Finished,,,,1,1,Requires grading\nOverall average,,,,,,,1,1,-\n"
    with pytest.raises(InputError, match="Results, then Responses"):
        read(f"{MOODLE}Q. 1 /1.00,Q. 2 /9.00\n{rows}")


def test_an_id_number_that_some_lack_gives_way_to_the_email():
    rows = SYSTEMS["moodle_quiz"]({"0429": ["a", "b"], "": ["c", "d"]}, "en")
    assert list(answers(as_csv(rows))["How?"]) == ["s0@example.org", "s1@example.org"]


def test_a_worksheet_without_a_text_is_absent_and_not_blank():
    rows = SYSTEMS["moodle_worksheet"]({"Participant 1": ["", ""]}, "en")
    assert answers(as_csv(rows)) == {"Online text": {"Participant 1": None}}


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (
            '<p dir="ltr"><b>光</b>合成　を&nbsp;する</p>\r\n<p>a &lt; b<br></p>',
            "光合成　を\xa0する\na < b",
        ),
        ("<p>10<sup>2</sup> H<sub>2</sub>O</p>", "10^(2) H_(2)O"),
        ("<ul><li>one</li><li><s>two</s></li></ul>", "one\n~~two~~"),
        ('<p><img src="work.png"></p>', "[media]"),
        ("<p><br></p>", ""),
        ("<p>a</p><script>alert(1)</script>", "a"),
        ("x<y and y>z &amp; the <p> tag", "x<y and y>z &amp; the <p> tag"),
    ],
)
def test_html_becomes_the_text_that_the_student_saw(cell, text):
    assert plain_text(cell) == text


@pytest.mark.parametrize(
    ("name", "answers"), [("葵", {"１２": "new"}), ("蓮", {"１２": "old", "12": "new"})]
)
def test_a_number_typed_in_two_widths_is_one_student_only_under_one_name(name, answers):
    rows = f"2026/07/01 10:00,１２,葵,old\n2026/07/01 11:00,12,{name},new\n"
    assert read(f"タイムスタンプ,学籍番号,氏名,なぜ\n{rows}")[0] == {"なぜ": answers}


def test_canvas_lists_the_newest_attempt_first_and_leaves_undrawn_questions_empty():
    rows = "A,1,s,4,,10,new,0,,,0,0\nA,1,s,4,,9,old,0,old,0,0,0\nB,2,s,4,,1,,0,how,0,0,0\n"
    assert read(CANVAS + rows) == (
        {"Why?": {"1": "new", "2": ""}, "How?": {"2": "how"}},
        [(3, "attempt")],
    )


def test_repeated_titles_in_a_form_keep_their_own_answers_and_scores():
    header = "Timestamp,Username" + ",Why?,Why? [Score],Why? [Feedback]" * 2
    table = read_table(f"{header}\n2026/4/1,a@x.org,one,1.00 / 1,,42,-- / 3,\n".encode())
    found = []
    for question in require_questions(table):
        scores = guess_score_columns(table, question.columns, {"a": ""})
        (answer,) = Reader(table).answers(replace(question.columns, scores=scores))
        found.append((question.title, answer.text, answer.scores))
    assert found == [("Why?", "one", {"a": 1}), ("Why? (2)", "42", {})]


def test_microsofts_id_counts_responses_and_is_never_a_students():
    rows = SYSTEMS["microsoft_forms"]({"a@x.org": ["1st", ""], "b@x.org": ["b", ""]}, "en")
    rows.insert(1, ["10", *rows[1][1:7], "2nd", *rows[1][8:]])
    assert answers(as_csv(rows))["Why is it wet?"] == {"a@x.org": "2nd", "b@x.org": "b"}
    for row in rows[1:]:
        row[3:5] = "anonymous", ""
    assert list(answers(as_csv(rows))["How?"]) == ["2", "3", "4"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_an_export_that_was_moved_and_totalled_in_a_spreadsheet_reads_the_same(system):
    rows = SYSTEMS[system](ANSWERS, "ja")
    edited = [["", *row] for row in (*rows, ["合計", *[""] * (len(rows[0]) - 2), "7"])]
    assert read(as_csv(edited)) == (answers(as_csv(rows)), [(len(edited), "footer")])


def test_the_teacher_can_overrule_the_format():
    data = as_csv(SYSTEMS["moodle_quiz"](ANSWERS, "en"))
    assert answers(data, format="sheet")["Response 2"]["0430"] == "-"


def test_every_row_that_is_no_answer_is_accounted_for():
    file = "Quiz\nid,answer\n1,a\nid,answer\n2,b\n3,c\nAverage,\n"
    left_out = [(1, "title"), (4, "header"), (6, "skipped"), (7, "footer")]
    assert read(file, skip_rows={6}) == ({"answer": {"1": "a", "2": "b"}}, left_out)
    assert "Average" in answers(file, keep_rows={7})["answer"]


def test_a_zip_names_its_other_tables_and_cannot_be_a_bomb():
    data = zipped(one="id,answer\n1,a", two="id,answer\n2,b")
    assert read_table(data).rivals == ["two.csv"]
    assert answers(data, sheet="two.csv") == {"answer": {"2": "b"}}
    with pytest.raises(TooLargeError, match="larger than 50 MB"):
        read_table(zipped(bomb=bytes(MAX_FILE_BYTES + 1)))
