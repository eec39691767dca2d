from datetime import timedelta

import pytest
from sqlalchemy import update

from marutsuke.calibration import planning
from marutsuke.db import now
from marutsuke.integrations.models import Closing
from marutsuke_workers.chores import sweep
from marutsuke_workers.embedded import run_next
from tests.support.classes import synthetic_class


class Lms:
    def __init__(self, teacher, **question):
        self.api, self.question = teacher, teacher.question(**question)
        self.path = f"/questions/{self.question['id']}"

    def submit(self, external_id, text):
        body = {"external_id": external_id, "text": text}
        response = self.api.send("POST", f"{self.path}/answers", json=body)
        assert response.status_code == 202, response.text
        return response.json()

    def result(self, external_id, *fields):
        result = self.api.get(f"{self.path}/answers/{external_id}")
        return tuple(result[field] for field in fields)


@pytest.fixture
def lms(teacher):
    return Lms(teacher)


def test_without_a_model_an_answer_waits_for_a_person(site, teacher, lms):
    batch = lms.submit("3-A/07", "photosynthesis")["batch_id"]
    site.work()
    assert lms.result("3-A/07", "status", "total", "revision") == ("in_review", None, 1)

    teacher.grade(teacher.claim(batch)[0], {"score": 2})

    assert lms.result("3-A/07", "status", "total", "source") == ("final", 2, "human")
    assert lms.submit("twin", "photosynthesis ")["source"] == "duplicate"
    teacher.refused(404, "GET", f"{lms.path}/answers/nobody")


@pytest.mark.both_databases
def test_a_resubmission_is_graded_afresh(site, teacher, lms):
    batch = lms.submit("s1", "first try")["batch_id"]
    site.work()
    teacher.grade(teacher.claim(batch)[0], {"score": 0})
    assert lms.submit("s1", "first try")["revision"] == 1

    again = lms.submit("s1", "second try")

    assert (again["revision"], again["total"], again["batch_id"]) == (2, None, batch)
    site.work()
    assert [task["text"] for task in teacher.claim(batch, 5)] == ["second try"]
    assert teacher.batch(batch)["counts"]["total"] == 1


def test_scores_are_provisional_until_the_batch_is_closed_audited_and_released(site, teacher):
    students = synthetic_class("en", 500)
    lms = Lms(teacher, **students.question, target_rmse=0.3)
    answers = students.answers(graded=250)
    teacher.upload(lms.question, answers[:250])
    for answer in answers[250:280]:
        batch = lms.submit(answer["external_id"], answer["text"])["batch_id"]
    teacher.patch(f"/batches/{batch}/answers", answers=answers[280:])  # Only to save time.
    site.work()
    ids = [answer["external_id"] for answer in answers[250:]]
    provisional = [each for each in ids[:30] if lms.result(each, "status") == ("provisional",)]
    assert len(provisional) > 10
    assert teacher.batch(batch)["proof"] is None

    lms.submit("late", "A new answer does not take the others' scores away.")
    site.work(["light"])
    assert lms.result(provisional[0], "status", "source") == ("provisional", "model")

    teacher.post(f"{lms.path}/open-batch/close")
    nothing = dict.fromkeys(next(iter(students.truth.values())), 0)
    late = {"A new answer does not take the others' scores away.": nothing}
    teacher.mark(batch, students.truth | late)
    by_model = next(
        key for key, each in teacher.results(batch).items() if each["source"] == "model"
    )
    assert lms.result(by_model, "status") == ("provisional",)
    assert teacher.post(f"/batches/{batch}/release")["assurance"] == "certified"
    assert lms.result(by_model, "status") == ("final",)


def test_an_uploaded_batch_stays_blind(site, teacher):
    students = synthetic_class("en", 300)
    lms = Lms(teacher, **students.question, target_rmse=0.2)
    answers = students.answers(graded=150)
    batch = teacher.upload(lms.question, answers)
    site.work()
    assert any(teacher.batch(batch)["taus"].values())
    assert ("model",) not in {lms.result(each["external_id"], "source") for each in answers[-30:]}


def test_after_closing_the_next_answer_opens_a_new_batch(teacher, lms):
    teacher.refused(409, "POST", f"{lms.path}/open-batch/close")
    first = lms.submit("s1", "one")["batch_id"]
    teacher.post(f"{lms.path}/open-batch/close")
    second = lms.submit("s1", "two")
    assert (second["batch_id"] != first, second["revision"]) == (True, 2)
    assert teacher.batch(first)["counts"]["total"] == 1


def test_answers_that_arrive_during_every_plan_do_not_starve_it(site, teacher, lms, monkeypatch):
    batch, draft = lms.submit("s0", "first")["batch_id"], planning.draft

    def interrupted(*arguments):
        drafted = draft(*arguments)
        lms.submit("s1", "second")
        return drafted

    monkeypatch.setattr(planning, "draft", interrupted)
    run_next(site.settings, site.database, "light")
    assert [task["text"] for task in teacher.claim(batch, 5)] == ["first"]


def test_a_release_closes_the_batch_for_good(site, teacher, lms):
    batch = lms.submit("s1", "")["batch_id"]
    teacher.post(f"/batches/{batch}/release")
    teacher.call("DELETE", f"/batches/{batch}/release")
    assert lms.submit("s1", "new")["batch_id"] != batch


@pytest.mark.parametrize("swept", [True, False])
def test_a_schedule_closes_the_batch_and_moves_on(site, teacher, lms, swept):
    first = lms.submit("s1", "one")["batch_id"]
    schedule = f"{lms.path}/open-batch/schedule"
    teacher.refused(422, "PUT", schedule, closes_at="2020-01-01T00:00:00Z")
    teacher.call("PUT", schedule, json={"every_hours": 24})
    site.execute(update(Closing).values(closes_at=now() - timedelta(hours=49)))
    if swept:
        sweep(site.database)
        assert teacher.get(f"{lms.path}/open-batch")["batch_id"] is None

    second = lms.submit("s2", "two")["batch_id"]

    open_batch = teacher.get(f"{lms.path}/open-batch")
    assert first != second == open_batch["batch_id"]
    assert open_batch["closes_at"] > (now() + timedelta(hours=22)).isoformat()
