"""Features mixed at random on one batch. Whatever the order, every mark comes out right."""

import random
import secrets

import numpy as np
import pytest

from marutsuke.quality.certificate import Certificate, verify
from marutsuke.review import serving
from tests.support.hectic import LONGEST, Hectic

SEEDS = [9, 16]  # Try many more after a change to grades, tasks or audits.
EVENTS = {
    Hectic.mark: 6,
    Hectic.mark_a_group: 2,
    Hectic.mark_offline: 1,
    Hectic.dawdle: 2,
    Hectic.save_late: 2,
    Hectic.go_back: 2,
    Hectic.skip_or_pass: 2,
    Hectic.settle: 1,
    Hectic.correct: 6,
    Hectic.edit_rubric: 2,
    Hectic.start_afresh: 0.3,
    Hectic.arrange_checks: 2,
    Hectic.ask_for_second_looks: 2,
    Hectic.set_pass_mark: 1,
    Hectic.change_target: 2,
    Hectic.take_another_text: 4,
    Hectic.withdraw: 1,
    Hectic.erase: 1,
    Hectic.take_single_answers_and_delete_them: 1,
}


@pytest.fixture(params=SEEDS)
def rng(request, monkeypatch):
    """It also takes the place of the server's own chance, so that a failure can be repeated."""
    rng, generator = random.Random(request.param), np.random.default_rng
    monkeypatch.setattr(secrets, "randbits", rng.getrandbits)
    monkeypatch.setattr(serving, "_chance", rng)
    monkeypatch.setattr(
        np.random,
        "default_rng",
        lambda seed=None: generator(request.param if seed is None else seed),
    )
    return rng


def check_marks(story):
    """Returns the totals by student."""
    teacher = story.teacher
    status, results = teacher.batch(story.batch), teacher.results(story.batch)
    assert results.keys() == story.texts.keys()
    for student, result in results.items():
        text = story.texts[student]
        if student in story.withdrawn:
            assert result["total"] is None
        elif story.rubric["rule"] and len(text) > LONGEST:
            assert (result["total"], result["source"]) == (0, "rule")
        elif result["source"] in ("human", "duplicate"):
            assert result["total"] == story.rightful_total(student), (student, text)
        else:
            assert text not in story.marked or (student, text) in story.overrides, (student, text)

    sources = [result["source"] or "open" for result in results.values()]
    counts = {name: sources.count(name) for name in status["counts"]}
    assert status["counts"] == counts | {"total": len(results)}
    if counts["model"] and status["audit"] and status["state"] != "released":
        assert status["proof"]["rmse_bound"] <= status["target_rmse"] + 1e-9
    totals = {student: result["total"] for student, result in results.items()}
    exported = teacher.export(story.batch)
    assert {row["ID"]: float(row["Total"]) if row["Total"] else None for row in exported} == totals
    listed = teacher.get(f"{story.exam}/gradebook", limit=500)["items"]
    assert {row["external_id"]: row["total"] for row in listed} == totals
    assert teacher.results(story.batch, source="open").keys() == {
        student for student, result in results.items() if result["source"] is None
    }
    return totals


def finish(story):
    for who in story.markers:
        story.teacher.call("DELETE", f"{story.path}/claims", params={"user_id": who.id})
    for _ in range(40):
        story.site.work()
        if story.teacher.batch(story.batch)["state"] == "done":
            return
        story.settle()
        for who in story.markers:
            for task in who.claim(story.batch, 30):
                story.save(who, task)
    raise AssertionError(f"The batch is stuck: {story.teacher.batch(story.batch)}")


def test_marks_stay_right_and_the_batch_can_be_finished(site, teacher, rng, caplog):
    story = Hectic(site, teacher, rng, students=110)
    for _ in range(2):
        for event in rng.choices(list(EVENTS), list(EVENTS.values()), k=30):
            event(story)
            if rng.random() < 0.5:
                site.work()
            if rng.random() < 0.2:
                check_marks(story)
        finish(story)
        totals = check_marks(story)
        status = teacher.batch(story.batch)
        if status["certificate"]:
            certificate = Certificate(**teacher.get(f"{story.path}/certificate"))
            assert verify(certificate) <= status["target_rmse"] + 1e-9

    teacher.post(f"{story.path}/release")
    story.edit_rubric()
    story.take_single_answers_and_delete_them()
    site.work()
    assert dict(zip(totals, teacher.totals(story.batch), strict=True)) == totals
    assert "job crashed" not in caplog.text
