from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from marutsuke.review.models import Grade
from marutsuke_workers.chores import sweep

FULL, NONE = {"score": 2}, {"score": 0}

pytestmark = pytest.mark.both_databases


@pytest.fixture
def batch(teacher, question):
    return teacher.upload(question, ["one", "two"])


def refused_grade(client, status, task, scores):
    path = f"/tasks/{task['id']}/grade"
    return client.refused(status, "POST", path, scores=scores, version=task["version"])


def test_graders_who_work_at_once_never_meet(site, teacher, question):
    batch = teacher.upload(question, [f"answer {number}" for number in range(48)])

    def work(marker):
        graded = []
        while tasks := marker.claim(batch, 3):
            graded += [(task["text"], marker.grade(task, FULL))[0] for task in tasks]
        return graded

    with ThreadPoolExecutor(6) as pool:
        shares = list(pool.map(work, [site.marker(teacher, question) for _ in range(6)]))

    texts = [text for share in shares for text in share]
    assert len(texts) == len(set(texts)) == len(site.rows(select(Grade))) == 48


def test_a_grader_resumes_their_claim_unless_they_still_have_it(marker, batch):
    (task,) = marker.claim(batch)
    assert marker.claim(batch) == [task]
    assert task not in marker.claim(batch, 2, have=[task["id"]])


def test_a_claim_holds_until_it_expires(site, teacher, marker, batch):
    first, second = marker.claim(batch, 2)
    assert teacher.claim(batch) == []
    assert "is grading" in refused_grade(teacher, 409, first, FULL)

    site.let_claims_run_out()
    sweep(site.database)

    teacher.grade(*teacher.claim(batch), FULL)
    assert "has graded" in refused_grade(marker, 409, first, NONE)
    marker.grade(second, NONE)  # Slow, but nobody else had taken it.
    assert sorted(teacher.totals(batch)) == [0, 2]


def test_a_teacher_releases_a_claim(teacher, marker, batch):
    held = marker.claim(batch, 2)
    teacher.call("DELETE", f"/batches/{batch}/claims?user_id={marker.id}")
    assert teacher.claim(batch, 2) == held


def test_a_skipped_answer_comes_back_only_last(marker, batch):
    (skipped,) = marker.claim(batch)
    marker.post(f"/tasks/{skipped['id']}/skip")
    assert marker.claim(batch, 2)[1] == skipped


def test_a_repeated_save_is_one_grade_and_a_changed_one_is_two(site, teacher, marker, question):
    batch = teacher.upload(question, ["only"])
    (task,) = marker.claim(batch)
    saved = marker.grade(task, FULL)
    assert marker.grade(task, FULL) == saved
    refused_grade(marker, 409, task, NONE)

    marker.grade(task | {"version": saved["version"]}, NONE, comment="a slip")

    result = teacher.results(batch)["s0"]
    assert (result["total"], result["comment"]) == (0, "a slip")
    assert [g["total"] for g in teacher.get(f"/answers/{result['answer_id']}/grades")] == [2, 0]


def test_a_save_from_before_a_rubric_edit_is_stopped(teacher, marker, question, batch):
    (task,) = marker.claim(batch)
    teacher.patch(f"/questions/{question['id']}", items=[{"key": "score", "levels": [0, 2, 4]}])

    assert "rubric" in refused_grade(marker, 409, task, FULL)

    assert teacher.totals(batch) == [None, None]
    assert marker.grade(marker.get(f"/tasks/{task['id']}"), {"score": 4})["total"] == 4


def test_a_score_off_the_rubric_is_refused(teacher, marker, batch):
    (task,) = marker.claim(batch)
    assert "0, 1, 2" in refused_grade(marker, 422, task, {"score": 1.5})
    assert "“score” is missing" in refused_grade(marker, 422, task, {})
    assert "scores.score" in refused_grade(marker, 422, task, {"score": True})
    assert teacher.totals(batch) == [None, None]


def test_a_teachers_correction_is_not_overwritten_by_a_late_save(teacher, marker, batch):
    task = next(task for task in marker.claim(batch, 2) if task["text"] == "one")
    before = teacher.results(batch)["s0"]
    teacher.correct(before, FULL)

    refused_grade(marker, 409, task, NONE)
    path = f"/answers/{before['answer_id']}/grades"
    teacher.refused(409, "POST", path, scores=NONE, revision=before["revision"])

    assert teacher.totals(batch)[0] == 2


def test_a_correction_reaches_identical_answers_or_one_alone(teacher, question):
    batch = teacher.upload(question, [{"text": "same", "scores": NONE}] * 3)
    teacher.correct(teacher.results(batch)["s1"], {"score": 1}, identical=False)
    assert teacher.totals(batch) == [0, 1, 0]
    teacher.correct(teacher.results(batch)["s2"], FULL)
    assert teacher.totals(batch) == [2, 2, 2]


def test_a_released_mark_changes_only_by_appeal(teacher, question):
    released = teacher.upload(question, [{"text": "same", "scores": NONE}])
    teacher.post(f"/batches/{released}/release")
    later = teacher.upload(question, ["same", "other"])
    teacher.refused(409, "POST", f"/batches/{later}/release")

    teacher.correct(teacher.results(later)["s0"], FULL)
    assert teacher.totals(released) == [0]

    assert teacher.correct(teacher.results(released)["s0"], {"score": 1})["selection"] == "appeal"
    assert teacher.totals(released) == [1]


def test_an_appeal_stays_in_its_batch_and_its_comment_with_its_student(teacher, question):
    released = teacher.upload(question, [{"text": "same", "scores": NONE}, "same"])
    teacher.post(f"/batches/{released}/release")
    later = teacher.upload(question, ["same"])

    teacher.correct(teacher.results(released)["s0"], FULL, comment="was ill")

    appealed = [(r["total"], r["comment"]) for r in teacher.results(released).values()]
    assert (appealed, teacher.totals(later)) == ([(2, "was ill"), (2, "")], [0])


def test_another_batch_never_overrules_a_batchs_own_grade(teacher, question):
    first = teacher.upload(question, [{"text": "same", "scores": NONE}])
    second = teacher.upload(question, ["same"])
    teacher.correct(teacher.results(second)["s0"], FULL)
    assert (teacher.totals(first), teacher.totals(second)) == ([0], [2])
