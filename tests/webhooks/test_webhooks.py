import pytest
import standardwebhooks
from sqlalchemy import update

from marutsuke.db import now
from marutsuke.webhooks import deliveries
from marutsuke.webhooks.models import Delivery
from tests.support.classes import synthetic_class
from tests.support.receiver import Receiver

TRUTH = {"right": {"score": 2}, "wrong": {"score": 0}}


class Hook:
    def __init__(self, site, teacher, receiver, question, **options):
        self.site, self.teacher, self.receiver, self.question = site, teacher, receiver, question
        path = f"/courses/{question['course_id']}/webhooks"
        created = teacher.post(path, url=receiver.url, **options)
        self.id, self.verifier = created["id"], standardwebhooks.Webhook(created["secret"])

    def events(self):
        """What arrives once the workers have caught up, verified."""
        self.site.work()
        self.site.execute(update(Delivery).values(due_at=now()))
        self.receiver.received.clear()
        deliveries.send_due(self.site.settings, self.site.database, self.id)
        return [self.verifier.verify(*each) for each in self.receiver.received]

    def told(self, *fields):
        return [(each["type"], *map(each["data"].get, fields)) for each in self.events()]

    def log(self):
        return self.teacher.get(f"/webhooks/{self.id}/deliveries")["items"]

    def finish_batch(self):
        batch = self.teacher.upload(self.question, ["right", "wrong", "wrong"])
        self.teacher.mark(batch, TRUTH)
        return batch


@pytest.fixture
def receiver(site):
    site.reconfigure(webhook_networks="127.0.0.1")
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def hook(site, teacher, receiver):
    return Hook(site, teacher, receiver, teacher.question())


@pytest.mark.both_databases
def test_done_released_and_every_change_of_a_final_result_are_told_once(teacher, hook):
    batch = hook.finish_batch()
    assert hook.told("batch_id") == [("batch.done", batch)]

    teacher.correct(teacher.results(batch)["s1"], {"score": 1})
    assert hook.told("external_id", "total") == [("result.changed", s, 1) for s in ("s1", "s2")]

    items = [{"key": "score", "levels": [0, 1, 3]}]
    teacher.patch(f"/questions/{hook.question['id']}", items=items)
    assert hook.told("external_id", "total") == [("result.changed", "s0", 3)]

    teacher.post(f"/batches/{batch}/release")
    assert hook.told() == [("batch.released",)]

    teacher.correct(teacher.results(batch)["s0"], {"score": 0})
    assert hook.told("external_id", "total") == [("result.changed", "s0", 0)]
    assert hook.told() == []


def test_nothing_is_missed_when_the_workers_lag(teacher, hook):
    batch = hook.finish_batch()
    teacher.post(f"/batches/{batch}/release")
    teacher.correct(teacher.results(batch)["s0"], {"score": 1})
    assert sorted(hook.told()) == [("batch.done",), ("batch.released",), ("result.changed",)]


def test_the_models_rescoring_is_never_told(site, teacher, receiver):
    students = synthetic_class("ja", 400)
    hook = Hook(site, teacher, receiver, teacher.question(**students.question, target_rmse=0.3))
    batch = teacher.upload(hook.question, students.answers(graded=150))
    teacher.mark(batch, students.truth)
    assert teacher.post(f"/batches/{batch}/release")["counts"]["model"] > 0
    assert hook.told() == [("batch.done",), ("batch.released",)]


def test_a_single_answer_is_told_when_it_turns_final(teacher, hook):
    path = f"/questions/{hook.question['id']}/answers"
    batch = teacher.post(path, external_id="s1", text="right")["batch_id"]
    assert hook.told() == []
    teacher.grade(teacher.claim(batch)[0], {"score": 2})
    teacher.post(f"/questions/{hook.question['id']}/open-batch/close")
    assert hook.told("total") == [("result.changed", 2), ("batch.done", None)]


def test_a_new_webhook_hears_what_changes_from_then_on(site, teacher, receiver):
    question = teacher.question()
    teacher.mark(teacher.upload(question, ["right"]), TRUTH)
    hook = Hook(site, teacher, receiver, question)
    assert hook.told() == []
    teacher.patch(f"/questions/{question['id']}", items=[{"key": "score", "levels": [0, 1, 3]}])
    assert hook.told("total") == [("result.changed", 3)]


def test_only_the_chosen_events_are_sent(site, teacher, receiver):
    hook = Hook(site, teacher, receiver, teacher.question(), events=["batch.released"])
    teacher.post(f"/batches/{hook.finish_batch()}/release")
    assert hook.told() == [("batch.released",)]


def test_a_failed_delivery_is_retried_logged_and_at_last_given_up(teacher, hook, receiver):
    hook.finish_batch()
    failures = [302, *[500] * len(deliveries.RETRY_AFTER)]
    receiver.statuses += failures
    assert [len(hook.events()) for _ in range(len(failures) + 1)] == [1] * len(failures) + [0]
    (logged,) = hook.log()
    assert (logged["state"], [each["status"] for each in logged["attempts"]]) == (
        "failed",
        failures,
    )

    teacher.post(f"/deliveries/{logged['id']}/retry")

    assert len(hook.events()) == 1
    assert receiver.received[0][1]["webhook-id"] == logged["message_id"]
    assert hook.log()[0]["state"] == "delivered"


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_refused(teacher, host):
    path = f"/courses/{teacher.question()['course_id']}/webhooks"
    with Receiver() as receiver:
        url = f"https://{host}:{receiver.server_port}/"
        assert "private address" in teacher.refused(422, "POST", path, url=url)


def test_the_address_is_checked_again_at_each_delivery(site, hook):
    hook.finish_batch()
    site.reconfigure(webhook_networks="")
    assert hook.events() == []
    assert "private address" in hook.log()[0]["attempts"][0]["error"]


def test_the_log_is_paged(teacher, hook):
    for _ in range(3):
        hook.finish_batch()
    hook.events()
    path = f"/webhooks/{hook.id}/deliveries"
    first = teacher.get(path, limit=2)
    second = teacher.get(path, limit=2, cursor=first["next_cursor"])
    assert (first["items"] + second["items"], second["next_cursor"]) == (hook.log(), None)
