import pytest

from tests.sheets.exports import SYSTEMS
from tests.sheets.files import workbook
from tests.support.uploads import exported, send_file, sent, upload_exam

EXAM = """学籍番号,氏名,問1,問1 点数,問2（4点）,問2 点数
0429,葵,ひえる,○,とける,△
0430,蓮,ぬれる,×,,
"""


@pytest.fixture
def course(teacher):
    return teacher.post("/courses", name="Course")["id"]


def levels(teacher, batch):
    (item,) = teacher.get(f"/questions/{batch['question_id']}")["items"]
    return [(level["label"], level["points"]) for level in item["levels"]]


def totals(teacher, exam):
    return [teacher.totals(batch["id"]) for batch in exam["batches"]]


@pytest.mark.both_databases
def test_one_upload_and_full_marks_make_an_exam_that_can_be_marked(site, teacher, course):
    path = f"/courses/{course}"
    preview = sent(teacher, "POST", f"{path}/previews", EXAM)
    assert [(it["choice"]["max_points"], it["blank"]) for it in preview["questions"]] == [
        (None, 0),
        (4, 1),
    ]
    assert "full marks of “問1”" in send_file(teacher, "POST", f"{path}/exams", EXAM).text
    assert teacher.get(f"{path}/questions") == []

    exam = upload_exam(
        teacher, EXAM, course, questions=[{"max_points": 5, "partial_points": 2}, {}]
    )

    first, second = exam["batches"]
    assert (exam["title"], first["title"]) == ("Midterm", "問1")
    assert levels(teacher, first) == [("×", 0), ("△", 2), ("○", 5)]
    assert levels(teacher, second) == [("×", 0), ("△", 2), ("○", 4)]
    assert totals(teacher, exam) == [[None, None], [None, 0]]
    teacher.mark(first["id"], {"ひえる": {"score": 5}, "ぬれる": {"score": 2}})
    teacher.mark(second["id"], {"とける": {"score": 4}})
    assert [row[:5] for row in exported(teacher, f"/exams/{exam['id']}")] == [
        ["ID", "Name", "問1", "問2（4点）", "Total"],
        ["0429", "葵", "5", "4", "9"],
        ["0430", "蓮", "2", "0", "2"],
    ]


def test_confirmed_marks_are_worth_what_the_teacher_said(teacher, course):
    questions = [{"max_points": 3, "every_point": True}, {"partial_points": 1}]
    path, options = f"/courses/{course}/previews", {"questions": questions, "confirm_scores": True}
    assert sent(teacher, "POST", path, EXAM, **options)["problem"] is None
    assert "Row 2" in sent(teacher, "POST", path, EXAM.replace("△", "3"), **options)["problem"]

    exam = upload_exam(teacher, EXAM, course, **options)
    assert totals(teacher, exam) == [[3, 0], [1, 0]]
    assert len(levels(teacher, exam["batches"][0])) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"questions": [{"max_points": 2, "partial_points": 2}, {}]}, "less than ○"),
        ({"questions": [{"max_points": 2}]}, "holds 2 questions"),
        ({"questions": [{"skip": True}] * 2}, "None of the file's questions"),
        ({"questions": [{"columns": {"ids": [0], "answer": 9}}]}, "no column 10"),
        (
            {"questions": [{"max_points": 2}, {"partial_points": 0}], "confirm_scores": True},
            "how many points is △ worth",
        ),
    ],
)
def test_a_refused_exam_leaves_nothing_behind(teacher, course, options, message):
    reply = send_file(teacher, "POST", f"/courses/{course}/exams", EXAM, **options)
    assert (reply.status_code, message in reply.text) == (422, True)
    assert teacher.get(f"/courses/{course}/questions") == []


def test_next_terms_questions_are_matched_only_when_the_teacher_says_so(teacher, course):
    last_term = upload_exam(teacher, EXAM, course, max_points=4, confirm_scores=True)
    old = [batch["question_id"] for batch in last_term["batches"]]
    file = "学籍番号,問1,問2（4点）\n0501,ひえる,とける\n"

    preview = sent(teacher, "POST", f"/courses/{course}/previews", file)
    exam = upload_exam(teacher, file, course, questions=[{"question_id": old[0]}, {}])

    assert [it["likely_question_id"] for it in preview["questions"]] == old
    assert [it["choice"]["question_id"] for it in preview["questions"]] == [None, None]
    assert totals(teacher, exam) == [[4], [None]]
    foreign = [{"question_id": teacher.question()["id"]}, {}]
    reply = send_file(teacher, "POST", f"/courses/{course}/exams", file, questions=foreign)
    assert reply.status_code == 404


@pytest.mark.both_databases
def test_uploading_again_shows_the_difference_and_keeps_what_is_unchanged(teacher):
    exam = upload_exam(teacher, EXAM, max_points=4, confirm_scores=True)
    teacher.patch(f"/questions/{exam['batches'][0]['question_id']}", title="Renamed")
    path = f"/exams/{exam['id']}"
    file = "学籍番号,問2（4点）,問1,問3\n0429,こおる,ひえる,a\n0431,おそい,おそい,b\n"

    preview = sent(teacher, "POST", f"{path}/previews", file)
    assert preview["questions"][0]["difference"] == {
        **{"added": 1, "changed": 1, "unchanged": 0, "missing": 1, "added_ids": ["0431"]},
        "changes": [{"external_id": "0429", "before": "とける", "after": "こおる"}],
    }
    assert totals(teacher, exam) == [[4, 0], [2, 0]]

    reply = sent(teacher, "PATCH", f"{path}/answers", file)
    assert [it["difference"] for it in reply["batches"]] == [
        it["difference"] for it in preview["questions"][:2]
    ]
    assert reply["skipped"] == ["問3"]
    assert totals(teacher, exam) == [[4, 0, None], [None, 0, None]]


def test_an_old_file_does_not_undo_a_grade_given_here(teacher):
    exam = upload_exam(teacher, EXAM, max_points=4, confirm_scores=True)
    batch = exam["batches"][0]["id"]
    teacher.correct(teacher.results(batch)["0429"], {"score": 2})
    sent(teacher, "PATCH", f"/batches/{batch}/answers", EXAM, confirm_scores=True)
    assert teacher.totals(batch) == [2, 0]


@pytest.mark.parametrize(
    ("verdict", "ids"), [("same", ["0429", "0430"]), ("different", ["0429", "0430", "429"])]
)
def test_an_id_that_lost_its_zero_is_asked_about(teacher, verdict, ids):
    exam = upload_exam(teacher, EXAM, max_points=4)
    path, file = f"/exams/{exam['id']}", "学籍番号,問1\n429,ひえる\n"

    preview = sent(teacher, "POST", f"{path}/previews", file)
    assert (preview["asks"], "429 ≈ 0429" in preview["problem"]) == ("near_ids", True)
    assert send_file(teacher, "PATCH", f"{path}/answers", file).status_code == 422

    sent(teacher, "PATCH", f"{path}/answers", file, near_ids=verdict)
    assert list(teacher.results(exam["batches"][0]["id"])) == ids


def test_a_later_attempt_that_drew_other_questions_is_not_counted_twice(teacher):
    rows = SYSTEMS["canvas_classic"]({"0429": ["why", "how"], "0430": ["why", "how"]}, "en")
    rows[1][9:11] = rows[2][7:9] = "", ""
    exam = upload_exam(teacher, rows)
    again = [*rows[1][:6], "2", "", "", "how", "0.0", *rows[1][11:]]

    reply = sent(teacher, "PATCH", f"/exams/{exam['id']}/answers", [rows[0], again, *rows[1:]])

    why, how = (teacher.results(batch["id"])["0429"]["status"] for batch in exam["batches"])
    assert (why, how) == ("absent", "in_review")
    assert [(it["row"], it["reason"], it["kept"]) for it in reply["left_out"]] == [
        (3, "attempt", 2)
    ]


def test_a_later_file_is_read_by_the_ids_of_the_first(teacher):
    partial = SYSTEMS["moodle_quiz"]({"0429": ["a", "b"], "": ["c", "d"]}, "ja")
    exam = upload_exam(teacher, partial, max_points=1)
    partial[2][2] = "0430"
    reply = sent(teacher, "PATCH", f"/exams/{exam['id']}/answers", partial)
    assert [batch["difference"]["unchanged"] for batch in reply["batches"]] == [2, 2]


def test_a_workbook_with_a_sheet_for_each_class_gets_a_question(teacher, course):
    data = workbook(**{f"{n}組": [["学籍番号", "問1"], [f"{n}01", "あ"]] for n in (1, 2)})
    assert sent(teacher, "POST", f"/courses/{course}/previews", data)["asks"] == "sheet"
    assert "1組, 2組" in send_file(teacher, "POST", f"/courses/{course}/exams", data).text
    exam = upload_exam(teacher, data, course, sheet="1組", max_points=1)
    sent(teacher, "PATCH", f"/exams/{exam['id']}/answers", data, sheet="2組")
    assert list(teacher.results(exam["batches"][0]["id"])) == ["101", "201"]


def test_rows_without_ids_can_be_added_but_not_replaced(teacher):
    exam = upload_exam(teacher, "answer\nfirst\n", max_points=1)
    path = f"/exams/{exam['id']}/answers"
    assert "no ids" in send_file(teacher, "PATCH", path, "answer\nlate\n").text
    sent(teacher, "PATCH", path, "answer\nfirst\nlate\n")
    assert [row["Answer"] for row in teacher.export(exam["batches"][0]["id"])] == ["first", "late"]


def test_only_the_update_route_replaces_an_answer(teacher):
    batch = teacher.upload(teacher.question(), ["old"])
    path, answers = f"/batches/{batch}/answers", [{"external_id": "s0", "text": "new"}]
    teacher.refused(422, "POST", path, answers=answers)
    assert send_file(teacher, "POST", path, "id,answer\ns0,new\n").status_code == 422
    assert teacher.export(batch)[0]["Answer"] == "old"
    assert teacher.patch(path, answers=answers)["difference"]["changed"] == 1
    assert teacher.export(batch)[0]["Answer"] == "new"


def test_a_list_of_full_marks_is_all_that_an_exam_needs(teacher, course):
    exam = upload_exam(teacher, EXAM, course, max_points=[6, 3])
    assert [levels(teacher, batch)[-1] for batch in exam["batches"]] == [("○", 6), ("○", 3)]
    short = send_file(teacher, "POST", f"/courses/{course}/exams", EXAM, max_points=[6])
    assert "2 questions, but 1 full marks" in short.text
