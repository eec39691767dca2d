import io

import pytest
from python_calamine import CalamineWorkbook
from sqlalchemy import select

from marutsuke.engine.models.kernel import KernelScorer
from marutsuke.exams.models import Unit
from marutsuke.sheets.export import write_xlsx
from tests.support.classes import synthetic_class


@pytest.fixture
def question(teacher):
    return teacher.question([{"key": "score", "levels": [0, 10, 20]}])


def send_file(teacher, question, content, to="batches", **options):
    data = content.encode() if isinstance(content, str) else content
    path = f"/questions/{question['id']}/{to}"
    return teacher.send("POST", path, files={"file": ("class.csv", data)}, data=options)


def test_identical_answers_are_graded_once_and_blanks_need_no_one(teacher, question):
    batch = teacher.upload(question, ["同じ", "　同じ\n", "同じ", " ", "", None])

    (task,) = teacher.claim(batch, 10)
    assert (task["text"], task["count"]) == ("同じ", 3)
    teacher.grade(task, {"score": 10})

    assert [(r["total"], r["source"], r["status"]) for r in teacher.results(batch).values()] == [
        (10, "human", "final"),
        (10, "duplicate", "final"),
        (10, "duplicate", "final"),
        (0, "rule", "final"),
        (0, "rule", "final"),
        (None, "rule", "absent"),
    ]
    assert teacher.batch(batch)["state"] == "done"
    assert teacher.export(batch)[1]["Answer"] == "　同じ\n"


def test_scores_in_a_file_count_only_once_confirmed(teacher, question):
    file = "学籍番号,解答,点数\n0429,髙い,20　\n0430,低い,０\n0431,未採点,\n".encode("cp932")

    preview = send_file(teacher, question, file, to="previews").json()
    ignored = send_file(teacher, question, file).json()
    assert preview["scores"] == {"score": [["0", 1], ["20", 1], ["", 1]]}
    assert teacher.totals(ignored["id"]) == [None, None, None]

    results = teacher.results(send_file(teacher, question, file, confirm_scores=True).json()["id"])
    assert {student: result["total"] for student, result in results.items()} == {
        "0429": 20,
        "0430": 0,
        "0431": None,
    }


def test_columns_can_be_mapped(teacher, question):
    file = write_xlsx(["who", "問1", "問2"], [["007", "first text", "second text"]])
    assert "several questions" in send_file(teacher, question, file).json()["detail"]
    batch = send_file(teacher, question, file, columns='{"ids": [0], "answer": 2}').json()["id"]
    assert [(row["ID"], row["Answer"]) for row in teacher.export(batch)] == [("007", "second text")]


def test_conflicting_imported_grades_each_stand_and_are_flagged(teacher, question):
    answers = [{"text": "same", "scores": {"score": points}} for points in (0, 20)]
    batch = teacher.upload(question, [*answers, "same"])

    (task,) = teacher.claim(batch, 10)
    teacher.grade(task, {"score": 10})

    results = teacher.results(batch).values()
    assert [(r["total"], r["source"]) for r in results] == [(p, "human") for p in (0, 20, 10)]
    assert all(result["conflict"] for result in results)


def test_a_bad_file_is_refused_by_row_and_changes_nothing(site, teacher, question):
    for file, named in [
        ("", ["empty"]),
        ("id,answer\n1,a\n2,b\n1,c\n", ["Rows 2 and 4", "“id”"]),
        ("id,answer,score\n1,a,10\n2,b,15\n", ["Row 3", "“score”", "0, 10, 20"]),
        (f"id,answer,score\n1,{'x' * 20_001},0\n", ["Row 2", "“answer”", "20,000"]),
        ("id,answer\n1,a\n", ["No column of scores"]),
    ]:
        reply = send_file(teacher, question, file, confirm_scores="score" in file + str(named))
        assert reply.status_code == 422
        assert all(name in reply.json()["detail"] for name in named), reply.text
    assert teacher.get(f"/questions/{question['id']}/batches") == site.rows(select(Unit)) == []


def test_bad_answers_are_refused_by_field_and_change_nothing(site, teacher, question):
    path, good = f"/questions/{question['id']}/batches", {"external_id": "1", "text": "a"}
    for bad, named in [
        (good, "answers[1]: The external_id “1”"),
        ({"external_id": "2"}, "answers[1].text"),
        ({"external_id": "2", "text": "b", "scores": {"score": 5}}, "answers[1]: Item “score”"),
        ({"external_id": "2", "text": "b", "scores": {"other": 0}}, "no item “other”"),
    ]:
        assert named in teacher.refused(422, "POST", path, answers=[good, bad])
    assert "answers" in teacher.refused(422, "POST", path, answers=[])
    assert teacher.send("POST", path, content=b"{").status_code == 422
    assert teacher.get(path) == site.rows(select(Unit)) == []


def test_a_late_answer_reopens_a_finished_batch(teacher, question):
    batch = teacher.upload(question, [{"text": "on time", "scores": {"score": 10}}])
    path = f"/batches/{batch}/answers"
    assert "“s0”" in teacher.refused(422, "POST", path, answers=[{"external_id": "s0", "text": ""}])

    status = teacher.post(path, answers=[{"external_id": "late", "text": "late"}])

    assert status["state"] == "reviewing"
    assert [task["text"] for task in teacher.claim(batch)] == ["late"]


def test_students_text_stays_text_in_exports(teacher, question):
    formula = '=HYPERLINK("http://example.org")'
    batch = teacher.upload(question, [{"external_id": "0429", "text": formula, "name": "@name"}])

    reply = teacher.send("GET", f"/batches/{batch}/export")

    book = CalamineWorkbook.from_filelike(io.BytesIO(reply.content))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][:3] == [
        "0429",
        "@name",
        formula,
    ]
    assert teacher.export(batch)[0]["Answer"] == f"'{formula}"


def test_a_batch_is_deleted_whole_but_for_grades_that_another_uses(site, teacher, question):
    first = teacher.upload(question, [{"text": "shared", "scores": {"score": 10}}, "private"])
    second = teacher.upload(question, ["shared"])

    teacher.call("DELETE", f"/batches/{first}")

    site.work()
    assert site.rows(select(Unit.text)) == ["shared"]
    assert teacher.totals(second) == [10]


def test_a_late_id_that_lost_its_zero_is_reported(teacher, question):
    batch = teacher.upload(question, [{"external_id": "0429", "text": "a"}])
    late = [{"external_id": "429", "text": "b"}]
    assert "“0429”" in teacher.refused(422, "POST", f"/batches/{batch}/answers", answers=late)


def test_a_request_past_the_limit_is_refused_unread(teacher, question):
    path, huge = f"/questions/{question['id']}/batches", {"Content-Length": str(10**9)}
    reply = teacher.send("POST", path, content=b"{}", headers=huge)
    assert (reply.status_code, "100 MB" in reply.json()["detail"]) == (413, True)


def test_results_can_be_limited_to_what_changed(teacher, question):
    batch = teacher.upload(question, [{"text": text, "scores": {"score": 0}} for text in "ab"])
    since = teacher.correct(teacher.results(batch)["s1"], {"score": 20})["created_at"]
    assert list(teacher.results(batch, updated_since=since)) == ["s1"]


def test_a_grade_given_while_the_model_scores_stands(site, teacher, monkeypatch):
    students = synthetic_class("ja", 400)
    question = teacher.question(**students.question, target_rmse=0.5, audit=False)
    batch = teacher.upload(question, students.answers(graded=150))
    last, score = list(students.texts)[-1], KernelScorer.score
    wrong = {
        item["key"]: 0 if students.total(last) else item["max_points"] for item in question["items"]
    }

    def score_slowly(*arguments):
        monkeypatch.undo()
        teacher.correct(teacher.results(batch)[last], wrong)
        return score(*arguments)

    monkeypatch.setattr(KernelScorer, "score", score_slowly)
    site.work()
    assert KernelScorer.score is score
    teacher.mark(batch, students.truth)

    result = teacher.results(batch)[last]
    assert (result["scores"], result["source"]) == (wrong, "human")
    assert teacher.batch(batch)["counts"]["model"] > 0
