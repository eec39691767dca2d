import pytest
from sqlalchemy import delete, select

from marutsuke.exams.models import Answer
from marutsuke.transfers.models import Origin
from tests.sheets.exports import SYSTEMS
from tests.support.audits import Auditing
from tests.support.uploads import exported, sent, upload_exam

ANSWERS = {"0429": ["right", "right"], "0430": ["right", "open"], "0431": ["partly", ""]}


def grade(teacher, exam, **points):
    for batch in exam["batches"]:
        teacher.when_idle()
        for task in teacher.claim(batch["id"], 10):
            if task["text"] in points:
                teacher.grade(task, {"score": points[task["text"]]}, comment="x < y")
    return f"/exams/{exam['id']}"


def test_moodles_gradebook_has_a_key_and_a_total_for_finished_students_only(teacher):
    exam = upload_exam(teacher, SYSTEMS["moodle_quiz"](ANSWERS, "ja"), max_points=1001)
    path = f"/exams/{exam['id']}/export?format=moodle_gradebook"
    assert "No student has a total" in teacher.refused(409, "GET", path)
    path = grade(teacher, exam, right=1001, partly=500.5)

    assert exported(teacher, path, "moodle_gradebook") == [
        ["Email address", "Midterm"],
        ["s0@example.org", "2002"],
        ["s2@example.org", "500.5"],
    ]
    assert len(exported(teacher, f"/batches/{exam['batches'][0]['id']}", "moodle_gradebook")) == 4


def test_canvas_gets_its_own_ids_and_the_points_that_a_student_could_earn(teacher):
    rows = SYSTEMS["canvas_classic"](ANSWERS, "en")
    rows[1][9:11] = rows[2][7:9] = rows[3][9:11] = "", ""
    path = grade(teacher, upload_exam(teacher, rows), right=2, partly=1)

    assert exported(teacher, path, "canvas_gradebook") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Midterm"],
        ["Points Possible", "", "", "", "", "2"],
        ["葵", "900", "0429", "", "1A", "2"],
        ["葵", "902", "0431", "", "1A", "1"],
    ]


def test_a_plain_sheets_ids_serve_as_the_schools_numbers(teacher):
    path = grade(teacher, upload_exam(teacher, "id,answer\n0429,right\n", max_points=2), right=2)
    assert exported(teacher, path, "moodle_gradebook") == [["ID number", "Midterm"], ["0429", "2"]]
    assert exported(teacher, path, "canvas_gradebook")[2] == ["", "", "0429", "", "", "2"]
    assert "did not come" in teacher.refused(409, "GET", f"{path}/export?format=moodle_worksheet")


@pytest.mark.both_databases
def test_a_worksheet_goes_back_with_only_its_grades_and_feedback_changed(site, teacher):
    texts = ["partly", "open", "", "blank comment"]
    rows = SYSTEMS["moodle_worksheet"]({f"参加者{n}": [it, ""] for n, it in enumerate(texts)}, "ja")
    for row in rows[1:]:
        row[4], row[5], row[10] = "7,00", "25,00", "<p>Seen.</p>"
    exam = upload_exam(teacher, rows, max_points=4)
    path = grade(teacher, exam, partly=2)
    teacher.correct(teacher.results(exam["batches"][0]["id"])["参加者3"], {"score": 0})

    rows[1][4], rows[1][10] = "12,5", '<p>Seen.</p><p class="marutsuke">x &lt; y</p>'
    rows[4][4] = "0"
    assert exported(teacher, path, "moodle_worksheet") == rows

    sent(teacher, "PATCH", f"{path}/answers", rows)
    assert exported(teacher, path, "moodle_worksheet") == rows

    site.execute(delete(Answer).filter_by(external_id="参加者0"))
    assert "参加者0" not in str(site.rows(select(Origin.worksheet)))


def test_comment_columns_say_which_scores_are_the_models(site, teacher):
    audit = Auditing(site, teacher)
    audit.finish()
    students = {who: [text, ""] for who, text in audit.students.texts.items() if text.strip()}
    sent(teacher, "PATCH", f"{audit.path}/answers", SYSTEMS["moodle_worksheet"](students, "en"))
    results = teacher.results(audit.batch)
    by_model = {who for who, result in results.items() if result["source"] == "model"}
    exam = f"/exams/{audit.status['exam_id']}"

    assert by_model
    for rows in (exported(teacher, exam), exported(teacher, audit.path, "moodle_worksheet")):
        assert {row[0] for row in rows if "Scored by the model" in row[-1]} == by_model


def test_the_gradebook_has_items_aspects_and_totals_under_the_current_points(teacher):
    items = [
        {"key": "a", "max_points": 2, "aspect": "知識"},
        {"key": "b", "max_points": 1, "aspect": "思考"},
    ]
    first = teacher.question(items, title="Q1")
    second = teacher.question(items[:1], title="Q2", course_id=first["course_id"])
    file = "id,question,answer,a,b\n1,Q1,x,2,1\n1,Q2,y,1,\n2,Q1,z,0,1\n3,Q1,w,,\n"
    chosen = [{"question_id": question["id"]} for question in (first, second)]
    exam = upload_exam(teacher, file, first["course_id"], questions=chosen, confirm_scores=True)
    teacher.patch(
        f"/questions/{first['id']}",
        items=[items[0], items[1] | {"levels": [0, 5], "max_points": 5}],
    )

    assert [row[:1] + row[2:9] for row in exported(teacher, f"/exams/{exam['id']}")] == [
        ["ID", "Q1: a", "Q1: b", "Q1", "Q2", "知識", "思考", "Total"],
        ["1", "2", "5", "7", "1", "3", "5", "8"],
        ["2", "0", "5", "5", "absent", "0", "5", "5"],
        ["3", "", "", "", "absent", "", "", ""],
    ]
    row = teacher.export(exam["batches"][0]["id"])[0]
    assert (row["知識"], row["思考"], row["Total"]) == ("2", "5", "7")
    assert exported(teacher, f"/exams/{exam['id']}", "canvas_gradebook")[2][-1] == "8"


def test_a_deleted_item_leaves_the_figures_and_the_exports(site, teacher):
    kept = {"key": "a", "max_points": 2}
    question = teacher.question([kept, {"key": "b", "max_points": 3}])
    batch = teacher.upload(question, [{"text": "x", "scores": {"a": 1, "b": 3}}])

    teacher.patch(f"/questions/{question['id']}", items=[kept])
    site.work()

    insights, (row,) = teacher.get(f"/batches/{batch}/insights"), teacher.export(batch)
    assert (insights["mean"], len(insights["items"])) == (1, 1)
    assert (row["Total"], "b" in row) == ("1", False)
