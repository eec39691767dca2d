"""Double marking, and what it shares with second looks."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from marutsuke.db import now
from marutsuke.review.claims import WAIT_FOR_ANOTHER
from marutsuke.review.models import Task

FULL, HALF, NONE = ({"score": points} for points in (2, 1, 0))


class Doubled:
    """One answer that the marker has given full marks, and that waits for a second marker."""

    def __init__(self, teacher, marker, question):
        self.teacher, self.marker = teacher, marker
        self.batch = teacher.upload(question, ["same", "same"])
        self.path = f"/batches/{self.batch}"
        (task,) = marker.claim(self.batch)
        self.first = task | {"version": marker.grade(task, FULL)["version"]}

    @property
    def state(self):
        return self.teacher.batch(self.batch)["state"]

    @property
    def referrals(self):
        return self.teacher.get(f"{self.path}/referrals")["items"]

    def second(self, scores):
        (task,) = self.teacher.claim(self.batch)
        return task | {"version": self.teacher.grade(task, scores)["version"]}


@pytest.fixture
def doubled(teacher, marker, question, arrange):
    arrange(double_share=1)
    return Doubled(teacher, marker, question)


@pytest.mark.both_databases
def test_a_second_mark_is_blind_and_changes_nothing_until_it_is_settled(site, teacher, doubled):
    site.work()
    assert doubled.marker.claim(doubled.batch) == []
    second = doubled.second(NONE)
    assert second | {"id": 0} == doubled.first | {"id": 0}
    assert second["blind"]
    site.work()

    assert (teacher.totals(doubled.batch), doubled.state) == ([2, 2], "reviewing")
    teacher.refused(409, "POST", f"{doubled.path}/release")
    (difference,) = doubled.referrals
    assert [opinion["total"] for opinion in difference["opinions"]] == [2, 0]
    path = f"/tasks/{difference['id']}/grade"
    doubled.marker.refused(409, "POST", path, scores=FULL, version=difference["version"])

    teacher.grade(difference, HALF, comment="partly right")

    results = teacher.results(doubled.batch).values()
    assert [(each["total"], each["comment"]) for each in results] == [(1, "partly right")] * 2
    assert doubled.state == "done"
    path = f"/tasks/{doubled.first['id']}/grade"
    doubled.marker.refused(409, "POST", path, scores=FULL, version=doubled.first["version"])


def test_going_back_on_either_mark_opens_or_closes_the_difference(teacher, doubled):
    second = doubled.second(FULL)
    assert (doubled.state, doubled.referrals) == ("done", [])

    doubled.marker.grade(doubled.first, HALF)
    (difference,) = doubled.referrals
    assert [opinion["total"] for opinion in difference["opinions"]] == [1, 2]

    teacher.grade(second, HALF)
    assert (doubled.state, teacher.totals(doubled.batch)) == ("done", [1, 1])


def test_a_correction_settles_it_too(teacher, doubled):
    doubled.second(NONE)
    teacher.correct(teacher.results(doubled.batch)["s0"], HALF)
    assert (doubled.state, doubled.referrals) == ("done", [])


def test_a_second_opinion_cannot_be_graded_by_its_number(teacher, doubled):
    path = f"/tasks/{doubled.first['id'] + 1}/grade"
    assert "not given" in doubled.marker.refused(409, "POST", path, scores=FULL, version=1)


@pytest.mark.parametrize("way_out", ["alone", "a day", "called off", "switched off"])
def test_nothing_stalls_for_want_of_a_second_person(site, teacher, question, arrange, way_out):
    arrange(double_share=1)
    if way_out != "alone":
        site.marker(teacher, question)
    doubled = Doubled(teacher, teacher, question)
    assert doubled.state == "reviewing"
    if way_out == "a day":
        assert teacher.claim(doubled.batch) == []
        site.execute(update(Task).values(asked_at=now() - WAIT_FOR_ANOTHER))
    elif way_out == "called off":
        teacher.call("DELETE", f"{doubled.path}/second-opinions")
    elif way_out == "switched off":
        arrange(double_share=0)

    teacher.mark(doubled.batch, {"same": FULL}, seconds=5)

    assert teacher.post(f"{doubled.path}/release")["state"] == "released"
    assert teacher.get(f"{doubled.path}/agreement")["parts"][0]["people"] is None


def test_differences_are_dropped_only_on_request(teacher, doubled):
    doubled.second(NONE)
    teacher.call("DELETE", f"{doubled.path}/second-opinions")
    assert len(doubled.referrals) == 1
    teacher.call("DELETE", f"{doubled.path}/second-opinions?differences=true")
    assert (doubled.state, teacher.totals(doubled.batch)) == ("done", [2, 2])


def test_retiring_the_grades_calls_off_their_second_opinions(site, teacher, question, doubled):
    teacher.patch(f"/questions/{question['id']}", prompt="Another", old_grades="regrade")
    site.work()
    assert len(teacher.claim(doubled.batch, 5)) == 1


def test_the_share_is_met_even_if_chosen_afterwards(teacher, marker, question, arrange):
    texts = [f"answer {number}" for number in range(20)]
    batch = teacher.upload(question, texts)
    marker.mark(batch, dict.fromkeys(texts, FULL))

    arrange(double_share=0.25)

    assert 4 <= len(teacher.claim(batch, 20)) <= 6


@pytest.mark.both_databases
def test_a_team_at_once_marks_each_answer_twice_while_plans_run(site, teacher, question, arrange):
    arrange(double_share=1, check_share=0.3)
    teacher.post(f"/questions/{question['id']}/check-answers", text="known", scores=FULL)
    texts = [f"answer {number}" for number in range(16)]
    batch = teacher.upload(question, texts)
    markers = [site.marker(teacher, question) for _ in range(4)]

    def work(marker):
        return marker.mark(batch, dict.fromkeys([*texts, "known"], FULL), limit=2, seconds=120)

    with ThreadPoolExecutor(4) as pool:
        shares = list(pool.map(work, markers))

    assert all(len(share) == len(set(share)) for share in shares)
    real = [text for share in shares for text in share if text != "known"]
    assert sorted(real) == sorted(texts * 2)
