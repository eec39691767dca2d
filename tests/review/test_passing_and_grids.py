import pytest
from sqlalchemy import select

from marutsuke.accounts.models import User
from marutsuke.exams.models import Batch
from marutsuke.review import claims
from marutsuke.review.gradebook import load_gradebook
from marutsuke.review.models import Grade, Task

FULL = {"score": 2}


def as_grader(site, client, batch, call, *values):
    with site.database.transaction() as session:
        return call(session, session.get(User, client.id), session.get(Batch, batch), *values)


@pytest.mark.both_databases
def test_a_passed_answer_waits_for_a_teacher_alone(site, teacher, marker, question):
    batch = teacher.upload(question, ["hard"])
    (task,) = marker.claim(batch)
    path = f"/tasks/{task['id']}"
    teacher.refused(409, "POST", f"{path}/pass", note="not mine")
    for _ in range(2):
        marker.post(f"{path}/pass", note="Is this a synonym?")
    site.work()

    assert marker.claim(batch) == teacher.claim(batch) == []
    marker.refused(409, "POST", f"{path}/grade", scores=FULL, version=task["version"])
    (referral,) = teacher.get(f"/batches/{batch}/referrals")["items"]
    assert (referral["passed_by"], referral["note"]) == (marker.email, "Is this a synonym?")
    assert teacher.batch(batch)["state"] != "done"

    teacher.grade(referral, FULL)
    assert (teacher.totals(batch), teacher.batch(batch)["state"]) == ([2], "done")
    assert teacher.results(batch)["s0"]["comment"] == ""


@pytest.mark.both_databases
def test_a_grid_gets_only_what_is_free_and_not_blind(site, teacher, marker, question, arrange):
    arrange(double_share=0.3)
    batch = teacher.upload(question, [f"answer {number}" for number in range(12)])
    theirs = {task["id"] for task in teacher.claim(batch, 3)}
    everything = site.rows(select(Task))
    wanted = [task.id for task in everything if not task.blind and task.id not in theirs]

    held = as_grader(site, marker, batch, claims.claim_among, [task.id for task in everything])

    assert held == wanted
    blind = next(task for task in everything if task.blind and task.id not in theirs)
    path = f"/tasks/{blind.id}/grade"
    assert "alone" in marker.refused(422, "POST", path, scores=FULL, version=1, in_group=True)


def test_grades_in_or_after_a_group_are_no_random_sample(site, teacher, question):
    batch = teacher.upload(question, ["one", "two", "three"])
    for task, in_group in zip(teacher.claim(batch, 3), (False, True, False), strict=True):
        teacher.grade(task, FULL, in_group=in_group)

    grades = site.rows(select(Grade).order_by(Grade.id))
    assert [grade.selection for grade in grades] == ["random", "group", "random"]
    with site.database.transaction() as session:
        gradebook = load_gradebook(session, session.get(Batch, batch))
    assert gradebook.random_units == {grades[0].unit_id}


def test_answers_taken_offline_stay_off_the_screen(site, teacher, marker, question):
    batch = teacher.upload(question, ["one", "two"])
    (lent,) = as_grader(site, marker, batch, claims.lend, 1)

    assert lent not in [task["id"] for task in marker.claim(batch, 2)]
    marker.call("DELETE", f"/batches/{batch}/claims")
    assert len(teacher.claim(batch, 2)) == 1
    teacher.call("DELETE", f"/batches/{batch}/claims?user_id={marker.id}")
    assert len(teacher.claim(batch, 2)) == 2
