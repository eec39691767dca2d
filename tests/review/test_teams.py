from datetime import timedelta

import pytest
from sqlalchemy import update

from marutsuke.db import now
from marutsuke.review.models import Grade

FULL = {"score": 2}


def test_assignment_limits_what_a_reviewer_sees_and_claims(
    site, teacher, marker, question, arrange
):
    other = site.marker(teacher, question)
    batch = teacher.upload(question, ["only"])
    (task,) = other.claim(batch)

    arrange(markers=[marker.id])

    assert other.get(f"/courses/{question['course_id']}/questions") == []
    for path in (f"/questions/{question['id']}", f"/batches/{batch}", f"/tasks/{task['id']}"):
        other.refused(404, "GET", path)
    other.refused(404, "POST", f"/batches/{batch}/claims")
    other.refused(404, "POST", f"/tasks/{task['id']}/grade", scores=FULL, version=1)
    assert marker.claim(batch) == [task]
    assert teacher.batch(batch)["id"] == batch

    arrange(markers=[])
    assert other.batch(batch)["id"] == batch


def test_only_a_teacher_assigns_and_only_members(site, teacher, marker, question):
    path = f"/questions/{question['id']}/marking"
    marker.refused(403, "PATCH", path, markers=[marker.id])
    stranger = site.person("reviewer")
    assert "not in" in teacher.refused(422, "PATCH", path, markers=[stranger.id])


@pytest.mark.both_databases
def test_the_time_left_follows_the_pace_of_those_at_work(site, teacher, marker, question):
    batch = teacher.upload(question, [f"answer {number}" for number in range(20)])
    # The teacher stopped an hour ago. The marker takes 10 s an answer, with one long break.
    ago = {teacher: [3690, 3660, 3630, 3600], marker: [1020, 1010, 1000, 20, 10, 0]}
    for grader, seconds in ago.items():
        for task, back in zip(grader.claim(batch, len(seconds)), seconds, strict=True):
            saved = update(Grade).filter_by(id=grader.grade(task, FULL)["id"])
            site.execute(saved.values(created_at=now() - timedelta(seconds=back)))
    marker.claim(batch, 2)

    team = teacher.get(f"/batches/{batch}/team")

    rows = [(g["name"], g["graded"], g["holding"], g["at_work"]) for g in team["graders"]]
    assert rows == [(marker.email, 6, 2, True), (teacher.email, 4, 0, False)]
    assert team["to_go"] == 10
    assert team["seconds_left"] == pytest.approx(100, rel=0.2)
    assert team["work_seconds"] == pytest.approx(200, rel=0.2)
