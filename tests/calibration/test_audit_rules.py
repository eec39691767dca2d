"""The rules that keep an audit true, each through the service."""

import pytest
from sqlalchemy import select

from marutsuke.calibration.models import Freeze
from tests.support.audits import Auditing


@pytest.fixture
def audit(site, teacher):
    return Auditing(site, teacher)


def test_a_frozen_prediction_never_changes_and_is_never_shown(site, teacher, audit):
    tasks = teacher.claim(audit.batch, 3)
    assert all(task["blind"] and not task.keys() & {"scores", "selection"} for task in tasks)
    assert audit.result(audit.undrawn())["scores"] is None
    assert audit.status["counts"]["model"] == 0

    for task in tasks:
        teacher.grade(task, audit.opposite(task["text"]))
    path = f"/questions/{audit.question['id']}"
    teacher.patch(path, scorer={"seed": 5})
    teacher.post(f"{path}/calibrations", target_rmse=0.2)
    audit.finish()

    assert audit.frozen() == audit.predicted
    assert audit.result(audit.undrawn())["scores"] == audit.predicted[audit.undrawn()]


def test_an_undrawn_unit_may_be_graded_and_leaves_only_for_later_draws(teacher, audit):
    issued, text = audit.steps(), audit.undrawn()

    teacher.correct(audit.result(text), audit.opposite(text))
    teacher.patch(audit.path, target_rmse=0.2)
    audit.finish()

    assert audit.steps()[: len(issued) + 1] == [*issued, (text, False)]
    (record,) = teacher.get(f"{audit.path}/certificate")["audits"]
    unit = record["units"][list(audit.predicted).index(text)]
    assert unit["graded"] not in (None, unit["predicted"])


def test_a_drawn_unit_always_bets(site, teacher, audit):
    (task,) = teacher.claim(audit.batch)
    result = audit.result(task["text"])
    path = f"/answers/{result['answer_id']}"
    scores = audit.opposite(task["text"])
    assert "spot check" in teacher.refused(409, "POST", f"{path}/grades", scores=scores, revision=0)

    teacher.patch(path, withdrawn=True)
    teacher.upload(audit.question, [{"text": task["text"], "scores": scores}])
    site.work()

    assert [again["id"] for again in teacher.claim(audit.batch)] == [task["id"]]
    assert audit.steps()[0] == (task["text"], True)


def test_only_the_graded_prefix_is_evidence_and_a_skip_goes_to_someone_else(site, teacher, audit):
    marker = site.marker(teacher, audit.question)
    (first,) = teacher.claim(audit.batch)
    while later := marker.claim(audit.batch, 50):
        audit.agree(later, marker)
        site.work()
    assert audit.status["state"] == "auditing"
    assert audit.bound > 0.3

    teacher.post(f"/tasks/{first['id']}/skip")
    site.work()
    assert marker.claim(audit.batch, 50) == [first]
    audit.agree([first], marker)

    assert audit.bound <= 0.3


def test_a_correction_counts_only_if_it_raises_the_loss(teacher, audit):
    tasks = teacher.claim(audit.batch, 50)
    saved = audit.agree(tasks)
    text, agreed = tasks[0]["text"], audit.bound

    teacher.grade(tasks[0] | {"version": saved[0]["version"]}, audit.opposite(text))
    raised = audit.bound
    teacher.correct(audit.result(text), audit.predicted[text])

    assert agreed < raised == audit.bound
    assert audit.result(text)["scores"] == audit.predicted[text]


def test_nothing_renews_delta(site, teacher, audit):
    (task,) = teacher.claim(audit.batch)
    teacher.grade(task, audit.opposite(task["text"]))
    site.work()
    steps, bound = audit.steps(), audit.bound
    teacher.refused(409, "PATCH", audit.path, confidence_level=0.5)
    teacher.refused(409, "PATCH", audit.path, scope="item")

    question = f"/questions/{audit.question['id']}"
    for change in (
        lambda: teacher.patch(audit.path, audit=False),
        lambda: teacher.patch(audit.path, audit=True),
        lambda: teacher.patch(question, confidence_level=0.5, scorer={"seed": 9}),
        lambda: teacher.post(f"{audit.path}/retry"),
    ):
        change()
        site.work()

    assert (audit.steps(), audit.bound) == (steps, bound)
    assert audit.status["proof"]["confidence_level"] == 0.95


def test_delta_is_split_among_the_items(site, teacher):
    Auditing(site, teacher, scope="item")
    assert site.rows(select(Freeze.delta)) == pytest.approx([0.05 / 3] * 3)


def test_the_target_may_change_at_any_time(site, teacher, audit):
    audit.finish()
    steps = audit.steps()

    assert teacher.patch(audit.path, target_rmse=0.15)["certificate"] is None
    audit.finish()

    assert audit.status["certificate"]["rmse_bound"] <= 0.15
    assert audit.steps()[: len(steps)] == steps != audit.steps()


def test_late_answers_are_outside_the_certificate_until_graded(teacher, audit):
    audit.finish()
    texts = [audit.undrawn(), "遅れて届いた答案。"]
    late = [{"external_id": f"late {n}", "text": text} for n, text in enumerate(texts)]

    assert teacher.post(f"{audit.path}/answers", answers=late)["certificate"] is None
    assert teacher.totals(audit.batch)[-2:] == [None, None]

    graded = teacher.mark(audit.batch, dict.fromkeys(texts, audit.predicted[texts[0]]))
    assert sorted(graded) == sorted(texts)
    assert teacher.get(f"{audit.path}/certificate")["answers"] == 402


def test_withdrawing_answers_recomputes_the_size(teacher, audit):
    audit.finish()
    before = audit.bound

    for result in list(teacher.results(audit.batch).values())[:20]:
        teacher.patch(f"/answers/{result['answer_id']}", withdrawn=True)

    assert audit.bound == pytest.approx(before * (400 / 380) ** 0.5)
    assert teacher.totals(audit.batch)[:20] == [None] * 20


def test_new_points_void_the_certificate_and_old_ones_bring_back_the_same_audit(teacher, audit):
    audit.finish()
    certified, items = audit.status["certificate"], audit.students.question["items"]
    doubled = [level | {"points": 2 * level["points"]} for level in items[0]["levels"]]
    path = f"/questions/{audit.question['id']}"

    teacher.patch(path, items=[items[0] | {"levels": doubled}, *items[1:]])
    assert (audit.status["certificate"], audit.status["counts"]["model"]) == (None, 0)

    teacher.patch(path, items=items)
    assert audit.status["certificate"] == certified


def test_an_audit_that_is_ended_early_certifies_nothing(site, teacher, audit):
    teacher.patch(audit.path, audit=False)
    site.work()
    assert (audit.status["assurance"], audit.status["certificate"]) == ("estimated", None)
    teacher.patch(audit.path, target_rmse=None)
    teacher.refused(409, "PATCH", audit.path, target_rmse=0.01)


@pytest.mark.parametrize("paused", [False, True])
def test_the_certificate_says_if_scores_were_visible_before_the_end(site, teacher, audit, paused):
    for on in (False, True) if paused else ():
        teacher.patch(audit.path, audit=on)
        site.work()
    audit.finish()
    limits = teacher.get(f"{audit.path}/certificate")["does_not_promise"]
    assert any("could see" in limit for limit in limits) == paused


def test_another_students_own_grade_is_no_evidence(teacher, audit):
    text, before = audit.undrawn(), audit.status["proof"]
    conflicting = [audit.predicted[text], audit.opposite(text)]

    teacher.upload(audit.question, [{"text": text, "scores": scores} for scores in conflicting])

    assert audit.status["proof"] == before
