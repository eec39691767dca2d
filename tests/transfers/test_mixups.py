"""Files in which one student's answer or mark could pass for another's."""

from tests.sheets.files import workbook
from tests.support.uploads import exported, send_file, sent, upload_exam

CLASSES = workbook(
    A=[["番号", "氏名", "問1"], [1, "葵", "冷える"]],
    B=[["番号", "氏名", "問1"], [1, "蓮", "溶ける"]],
)
WORKSHEET = ["Identifier", "Grade", "Maximum Grade", "Last modified (grade)", "Online text"]


def test_a_questions_upload_asks_which_class(teacher):
    path = f"/questions/{teacher.question()['id']}"
    assert sent(teacher, "POST", f"{path}/previews", CLASSES)["asks"] == "sheet"
    assert "A, B" in send_file(teacher, "POST", f"{path}/batches", CLASSES).text
    assert sent(teacher, "POST", f"{path}/batches", CLASSES, sheet="B")["counts"]["total"] == 1


def test_another_class_with_the_same_numbers_replaces_nobody(teacher):
    exam = upload_exam(teacher, CLASSES, sheet="A", max_points=2)
    path, batch = f"/exams/{exam['id']}", f"/batches/{exam['batches'][0]['id']}"

    assert sent(teacher, "POST", f"{path}/previews", CLASSES, sheet="B")["asks"] == "near_ids"
    for target in (path, batch):
        reply = send_file(teacher, "PATCH", f"{target}/answers", CLASSES, sheet="B")
        assert "is 蓮 in this file, but 葵 until now" in reply.text
    assert exported(teacher, batch)[1][:3] == ["1", "葵", "冷える"]

    sent(teacher, "PATCH", f"{path}/answers", CLASSES, sheet="B", near_ids="same")
    assert exported(teacher, batch)[1][:3] == ["1", "蓮", "溶ける"]


def test_another_question_is_no_correction_of_the_only_one(teacher):
    book = workbook(Q1=[["id", "answer"], [1, "a"]], Q2=[["id", "answer"], [1, "b"]])
    path = f"/exams/{upload_exam(teacher, book, sheet='Q1', max_points=2)['id']}/answers"
    for other, options in ((book, {"sheet": "Q2"}), ("id,Q2\n1,b\n", {})):
        assert "Say where each one goes" in send_file(teacher, "PATCH", path, other, **options).text
    for same, options in ((book, {"sheet": "Q1"}), ("id,answer\n1,a\n", {})):
        (batch,) = sent(teacher, "PATCH", path, same, **options)["batches"]
        assert batch["difference"]["unchanged"] == 1


def test_two_photos_are_two_answers(teacher):
    photo = '<p><img src="@@PLUGINFILE@@/image.png"></p>'
    formula = '<p><img class="equation_image" data-equation-content="x=2"></p>'
    rows = [[f"Participant {n}", "", "2", "-", it] for n, it in enumerate([photo, photo, formula])]
    (batch,) = upload_exam(teacher, [WORKSHEET, *rows])["batches"]
    first, second, third = (row[2] for row in exported(teacher, f"/batches/{batch['id']}")[1:])
    assert first != second
    assert (first[:7], third) == ("[media ", "x=2")


def test_the_worksheet_goes_back_without_formulas(teacher):
    rows = [[*WORKSHEET, "Feedback comments"], ["Participant 1", "", "2", "-", "=1+1", "-A1"]]
    exam = upload_exam(teacher, rows)
    row = exported(teacher, f"/exams/{exam['id']}", "moodle_worksheet")[1]
    assert row == ["Participant 1", "", "2", "-", "'=1+1", "<span></span>-A1"]


def graded(teacher, content):
    return f"/exams/{upload_exam(teacher, content, max_points=2, confirm_scores=True)['id']}"


def test_a_row_number_is_no_students_number(teacher):
    path = graded(teacher, "name,answer,score\nAi,a,2\n")
    assert exported(teacher, path, "canvas_gradebook")[2] == ["Ai", "", "", "", "", "2"]
    assert teacher.send("GET", f"{path}/export?format=moodle_gradebook").status_code == 409


def test_an_address_that_is_not_the_students_own_is_no_key(teacher):
    for one, other in (("anonymous", "b@example.org"), ("a@example.org", "a@example.org")):
        path = graded(teacher, f"student id,email,answer,score\n01,{one},a,2\n02,{other},b,0\n")
        assert exported(teacher, path, "moodle_gradebook")[1:] == [["01", "2"], ["02", "0"]]
        assert exported(teacher, path, "canvas_gradebook")[2][2:4] == ["01", ""]
