"""An exam of several questions: its progress, release and gradebook."""

import pytest

from tests.support.exams import set_exam

TWO_ITEMS = {"items": [{"key": "a", "max_points": 1}, {"key": "b", "max_points": 2}]}
TRUTH = {"good": {"score": 2, "a": 1, "b": 2}, "bad": {"score": 0, "a": 0, "b": 0}}


@pytest.fixture
def exam(site, teacher):
    first = {"0429": "good", "429x": "bad", "blank": " ", "away": None, "half": "good"}
    second = {"0429": "good", "429x": "bad", "blank": "", "away": None, "late": "good"}
    return set_exam(site, teacher, ({"title": "Q1"}, first), ({"title": "Q2"} | TWO_ITEMS, second))


def gradebook(teacher, path, **query):
    page = teacher.get(f"{path}/gradebook", **query)
    rest = page["next_cursor"] and gradebook(
        teacher, path, **query | {"cursor": page["next_cursor"]}
    )
    return page["items"] + (rest or [])


def summary(teacher, path):
    return {
        row["external_id"]: (*(mark["standing"] for mark in row["marks"]), row["total"])
        for row in gradebook(teacher, path)
    }


def page(client, path):
    response = client.http.get(path, headers=client.headers)
    assert response.status_code == 200, response.text
    return response.text


def test_blank_absent_open_and_zero_are_all_different(teacher, exam):
    path, (first, second) = exam
    teacher.mark(first, TRUTH)
    assert summary(teacher, path)["0429"] == ("scored", "open", None)
    teacher.mark(second, TRUTH)
    late = teacher.results(second)["late"]
    teacher.patch(f"/answers/{late['answer_id']}", withdrawn=True)
    teacher.patch(path, cut_scores=[2, 5])

    assert summary(teacher, path) == {
        "0429": ("scored", "scored", 5),
        "429x": ("scored", "scored", 0),
        "blank": ("blank", "blank", 0),
        "away": ("absent", "absent", None),
        "half": ("scored", "absent", 2),
        "late": ("absent", "withdrawn", None),
    }
    rows = gradebook(teacher, path)
    assert [row["reached"] for row in rows] == [5, None, None, None, 2, None]
    assert rows[0]["marks"][1]["scores"] == {"a": 1, "b": 2}
    assert [rows[at]["marks"][0]["source"] for at in (0, 4)] == ["human", "duplicate"]
    shown = page(teacher, f"{path}/gradebook")
    assert all(word in shown for word in ("Blank", "Absent", "Withdrawn", "5 or more", "Below 2"))


@pytest.mark.both_databases
def test_pages_of_the_gradebook_hold_every_student_once(site, teacher, exam):
    path, _ = exam
    whole = gradebook(teacher, path)

    uploaded = ["0429", "429x", "blank", "away", "half", "late"]
    assert [row["external_id"] for row in whole] == uploaded
    assert gradebook(teacher, path, limit=1) == gradebook(teacher, path, limit=4) == whole
    assert gradebook(teacher, path, student="429", limit=1) == whole[:2]
    assert gradebook(teacher, path, student="%") == []
    other, _ = set_exam(site, teacher, ({}, {"x": "good"}))
    foreign = whole[0]["marks"][0]["answer_id"]
    assert "first one" in teacher.refused(422, "GET", f"{other}/gradebook?cursor={foreign}")


@pytest.mark.both_databases
def test_an_exam_is_released_whole_or_not_at_all(teacher, exam):
    path, (first, second) = exam
    teacher.mark(first, TRUTH)

    assert "“Q2”" in teacher.refused(409, "POST", f"{path}/release")
    assert teacher.batch(first)["state"] == "done" != teacher.get(path)["state"]
    assert f"/batches/{second}/grade" in page(teacher, path)
    teacher.mark(second, TRUTH)
    released = teacher.post(f"{path}/release")

    assert released["released_at"]
    assert {batch["state"] for batch in released["batches"]} == {"released"}
    assert teacher.post(f"{path}/release") == released
    assert "Reopen" in teacher.refused(409, "DELETE", path)
    assert "Finals" in page(teacher, f"/courses/{released['course_id']}/exams")
    reopened = teacher.call("DELETE", f"{path}/release")
    assert (reopened["state"], reopened["released_at"]) == ("done", None)


def test_one_batch_can_be_released_ahead_of_its_exam(teacher, exam):
    path, (first, _) = exam
    teacher.mark(first, TRUTH)

    assert teacher.post(f"/batches/{first}/release")["released_at"]
    assert teacher.get(path)["released_at"] is None


@pytest.mark.both_databases
def test_an_exam_is_renamed_and_deleted_and_its_questions_stay(site, teacher, exam):
    path, (first, second) = exam
    teacher.mark(first, TRUTH)
    course = f"/courses/{teacher.patch(path, title='<期末>')['course_id']}"
    assert teacher.batch(first)["title"] == "<期末>"
    assert "&lt;期末&gt;" in page(teacher, "/")
    assert [each["title"] for each in teacher.get(f"{course}/exams")["items"]] == ["<期末>"]

    teacher.call("DELETE", path)

    site.work()
    teacher.refused(404, "GET", f"/batches/{second}")
    assert teacher.get(f"{course}/exams")["items"] == []
    assert len(teacher.get(f"{course}/questions")) == 2


def test_an_exam_goes_with_its_last_batch(teacher, exam):
    path, (first, second) = exam
    teacher.call("DELETE", f"/batches/{first}")
    assert teacher.get(path)["max_points"] == 3
    teacher.call("DELETE", f"/batches/{second}")
    teacher.refused(404, "GET", path)


def test_a_marker_sees_the_progress_of_their_questions_and_no_student(site, teacher, exam):
    path, (first, second) = exam
    marker = site.marker(teacher, teacher.get(path))

    assert len(marker.get(path)["batches"]) == 2
    marker.refused(403, "GET", f"{path}/gradebook")
    home = page(marker, "/")
    assert f"/batches/{first}/grade" in home
    assert f"/batches/{second}/grade" in home
    assert path not in home
