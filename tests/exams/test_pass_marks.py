"""Students near a pass mark, through the service."""

import pytest
from sqlalchemy import select

from marutsuke.exams.models import Batch
from marutsuke.review.models import Grade, Task
from tests.support.classes import synthetic_class
from tests.support.exams import set_exam

CLASSES = [synthetic_class("ja", 240, seed) for seed in (0, 1)]


@pytest.fixture
def exam(site, teacher):
    papers = [(each.question | {"target_rmse": 0.3}, each.answers(graded=60)) for each in CLASSES]
    return set_exam(site, teacher, *papers)


def totals(teacher, batches):
    results = [teacher.results(batch) for batch in batches]
    return {who: sum(each[who]["total"] for each in results) for who in results[0]}


def misjudged(totals, cut):
    truth = {who: sum(each.total(who) for each in CLASSES) for who in totals}
    return sum((totals[who] >= cut) != (truth[who] >= cut) for who in totals)


def mark_all(teacher, path, batches):
    for _ in range(10):
        for batch, students in zip(batches, CLASSES, strict=True):
            teacher.mark(batch, students.truth, limit=200, seconds=60)
        if teacher.get(path)["state"] == "done":
            return
    raise AssertionError(teacher.get(path))


@pytest.mark.both_databases
def test_a_pass_mark_sends_borderline_students_to_people_before_release(site, teacher, exam):
    path, batches = exam
    mark_all(teacher, path, batches)
    before, certified = totals(teacher, batches), teacher.get(path)["batches"]
    cut = max(set(before.values()) - {0}, key=lambda cut: misjudged(before, cut))

    status = teacher.patch(path, cut_scores=[cut])

    assert status["state"] == "reviewing", "even before any job has run"
    assert "near a pass mark" in teacher.refused(409, "POST", f"{path}/release")
    assert "near a pass mark" in teacher.refused(409, "POST", f"/batches/{batches[0]}/release")
    site.work()
    assert teacher.get(path)["borderline"] > 0
    assert all(task.blind for task in site.rows(select(Task).filter_by(state="open")))
    mark_all(teacher, path, batches)

    assert misjudged(totals(teacher, batches), cut) < misjudged(before, cut) / 2
    status = teacher.post(f"{path}/release")
    assert (status["state"], status["assurance"]) == ("released", "certified")
    extra = site.rows(select(Grade).filter_by(selection="borderline"))
    assert 0 < len(extra) < sum(batch["counts"]["model"] for batch in certified)
    for old, new in zip(certified, status["batches"], strict=True):
        assert new["proof"]["draws"] == old["proof"]["draws"]
        assert new["certificate"]["rmse_bound"] <= old["certificate"]["rmse_bound"] + 1e-9
    assert set(site.rows(select(Batch.blindness))) == {"shown"}
    assert "Reopen" in teacher.refused(409, "PATCH", path, cut_scores=[])


def test_the_check_waits_for_every_audit_and_goes_with_the_pass_mark(site, teacher, exam):
    path, (first, second) = exam
    teacher.patch(path, cut_scores=[teacher.get(path)["max_points"] / 2])

    teacher.mark(first, CLASSES[0].truth, limit=200)

    assert not site.rows(select(Task).filter_by(selection="borderline"))
    assert "other questions" in teacher.refused(409, "POST", f"/batches/{first}/release")
    while teacher.batch(second)["counts"]["open"]:
        for task in teacher.claim(second, 200):
            teacher.grade(task, CLASSES[1].truth[task["text"]])
        assert teacher.get(path)["state"] != "done"
        site.work()
    moved_back = teacher.batch(first)
    assert moved_back["state"] == "reviewing"
    assert moved_back["to_go"] == moved_back["borderline"] > 0

    teacher.patch(path, cut_scores=[])
    site.work()

    assert teacher.get(path)["state"] == "done"


def test_an_exam_marked_by_hand_waits_for_nobody(site, teacher):
    path, (batch,) = set_exam(site, teacher, ({}, {"a": "yes", "b": "no"}))
    assert "out of 2 points" in teacher.refused(422, "PATCH", path, cut_scores=[60])
    assert teacher.patch(path, cut_scores=[2, 1, 2])["cut_scores"] == [1, 2]

    teacher.mark(batch, {"yes": {"score": 1}, "no": {"score": 0}})

    assert teacher.post(f"{path}/release")["state"] == "released"
