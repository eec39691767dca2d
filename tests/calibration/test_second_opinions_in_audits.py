"""No grade that is chosen after the fact, or given with help, may flatter an audit."""

import pytest
from sqlalchemy import select

from marutsuke.review.models import Task
from tests.support.audits import Auditing


@pytest.fixture
def audit(site, teacher):
    return Auditing(site, teacher)


def settle(audit, scores):
    (difference,) = audit.teacher.get(f"{audit.path}/referrals")["items"]
    audit.teacher.grade(difference, scores)


@pytest.mark.parametrize("kind", ["second look", "double marking"])
def test_a_second_opinion_can_raise_the_bound_but_never_lower_it(site, teacher, audit, kind):
    marker = site.marker(teacher, audit.question)
    missed, *agreed = teacher.claim(audit.batch, 50)
    firsts = [teacher.grade(missed, audit.opposite(missed["text"])), *audit.agree(agreed)]
    before = audit.bound
    if kind == "second look":
        teacher.post(f"{audit.path}/second-looks", grade_ids=[each["id"] for each in firsts[:2]])
    else:
        teacher.patch(f"/questions/{audit.question['id']}/marking", double_share=1)
    looks = {task["text"]: task for task in marker.claim(audit.batch, 1000)}

    text = missed["text"]
    marker.grade(looks[text], audit.predicted[text])
    assert audit.bound == before
    settle(audit, audit.predicted[text])
    assert (audit.bound, audit.result(text)["scores"]) == (before, audit.predicted[text])

    text = agreed[0]["text"]
    marker.grade(looks[text], audit.opposite(text))
    assert audit.bound == before
    settle(audit, audit.opposite(text))
    assert audit.bound > before


def test_an_error_that_is_settled_beyond_the_last_bet_does_not_lower_the_bound(
    site, teacher, audit
):
    marker = site.marker(teacher, audit.question)
    *prefix, _still_out, last = teacher.claim(audit.batch, 50)
    *_, first = audit.agree([*prefix, last])
    text, before = last["text"], audit.bound

    teacher.post(f"{audit.path}/second-looks", grade_ids=[first["id"]])
    marker.grade(*marker.claim(audit.batch), audit.opposite(text))
    settle(audit, audit.opposite(text))

    assert (audit.bound, audit.result(text)["scores"]) == (before, audit.opposite(text))


@pytest.mark.parametrize("drawn", [True, False])
def test_nor_does_a_correction_that_finds_more_error_outside_the_bets(teacher, audit, drawn):
    *prefix, _still_out, last = teacher.claim(audit.batch, 50)
    audit.agree([*prefix, last])
    text = last["text"] if drawn else audit.undrawn()
    teacher.correct(audit.result(text), audit.predicted[text])
    before = audit.bound

    teacher.correct(audit.result(text), audit.opposite(text))

    assert (audit.bound, audit.result(text)["scores"]) == (before, audit.opposite(text))


def test_only_an_unaided_mark_of_the_answer_itself_answers_a_draw(site, teacher, audit):
    marker = site.marker(teacher, audit.question)
    draws = teacher.claim(audit.batch, 3)
    grouped, aided, checked = texts = [task["text"] for task in draws]
    teacher.call("DELETE", f"{audit.path}/claims")
    elsewhere = teacher.upload(audit.question, [grouped, aided], target_rmse=0)
    question = f"/questions/{audit.question['id']}"
    teacher.post(f"{question}/check-answers", text=checked, scores=audit.predicted[checked])
    teacher.patch(f"{question}/marking", qualifying_answers=1)
    before = audit.status["proof"]

    audit.agree(marker.claim(elsewhere), marker)
    for task in teacher.claim(elsewhere, 2):
        teacher.grade(task, audit.predicted[task["text"]], in_group=task["text"] == grouped)
    site.work()

    assert audit.status["proof"] == before
    assert [task["text"] for task in teacher.claim(audit.batch, 3)] == texts


def test_a_passed_draw_is_never_replaced_and_stays_blind(site, teacher, audit):
    marker = site.marker(teacher, audit.question)
    (passed,) = marker.claim(audit.batch)
    marker.post(f"/tasks/{passed['id']}/pass", note="")
    site.work()
    while later := marker.claim(audit.batch, 50):
        audit.agree(later, marker)
        site.work()
    assert audit.bound > 0.3
    assert audit.result(passed["text"])["scores"] is None

    (referral,) = teacher.get(f"{audit.path}/referrals")["items"]
    assert (referral["id"], referral["opinions"]) == (passed["id"], [])
    assert site.rows(select(Task.blind).filter_by(id=passed["id"])) == [True]
    audit.agree([referral])
    assert audit.bound <= 0.3
