import re

import pytest


@pytest.fixture
def ids(site, teacher):
    """One of everything, by the name that it has in addresses."""
    question = teacher.question()
    batch = teacher.upload(question, [{"text": "an answer", "name": "Student Name"}])
    dev = [{"text": f"dev {number}", "scores": {"score": number % 3}} for number in range(30)]
    path = f"/questions/{question['id']}"
    calibration = teacher.post(f"{path}/calibrations", target_rmse=0.1, answers=dev)
    return {
        "course_id": question["course_id"],
        "question_id": question["id"],
        "batch_id": batch,
        "task_id": teacher.claim(batch)[0]["id"],
        "answer_id": teacher.results(batch)["s0"]["answer_id"],
        "calibration_id": calibration["id"],
        "comparison_id": teacher.post(f"{path}/comparisons")["id"],
        "job_id": calibration["job_id"],
        "user_id": teacher.id,
    }


def calls_into_a_course(site):
    for path, methods in site.http.get("/openapi.json").json()["paths"].items():
        if "{" in path and not re.search("/(users|tokens)/", path):
            yield from ((method.upper(), path.removeprefix("/api/v1")) for method in methods)


def test_outsiders_get_nothing_from_any_call(site, ids):
    outsider = site.person("teacher")
    calls = list(calls_into_a_course(site))
    assert len(calls) > 30
    for method, path in calls:
        assert outsider.send(method, path.format(**ids), json={}).status_code == 404, path
        assert site.http.request(method, f"/api/v1{path.format(**ids)}").status_code == 401, path


def test_a_reviewer_can_only_grade(site, teacher, ids):
    marker = site.marker(teacher, ids)
    replies = {
        (method, path): marker.send(method, path.format(**ids), json={})
        for method, path in calls_into_a_course(site)
    }
    assert {call for call, reply in replies.items() if reply.status_code != 403} == {
        ("GET", "/courses/{course_id}/questions"),
        ("GET", "/questions/{question_id}"),
        ("GET", "/questions/{question_id}/batches"),
        ("GET", "/batches/{batch_id}"),
        ("POST", "/batches/{batch_id}/claims"),
        ("DELETE", "/batches/{batch_id}/claims"),
        ("GET", "/tasks/{task_id}"),
        ("POST", "/tasks/{task_id}/grade"),
        ("POST", "/tasks/{task_id}/skip"),
    }
    assert not any("s0" in reply.text or "Student" in reply.text for reply in replies.values())
    marker.refused(403, "DELETE", f"/batches/{ids['batch_id']}/claims?user_id={teacher.id}")
    marker.refused(403, "POST", "/courses", name="Mine")


def test_pages_follow_the_same_rules(site, teacher, ids):
    marker, outsider = site.marker(teacher, ids), site.person("teacher")
    pages = ["/courses/{course_id}", "/courses/{course_id}/questions/new", "/answers/{answer_id}"]
    pages += [f"/questions/{{question_id}}{tab}" for tab in ("", "/edit", "/upload", "/settings")]
    tabs = ("", "/target", "/target.svg", "/results", "/certificate")
    for page in (
        each.format(**ids) for each in pages + [f"/batches/{{batch_id}}{t}" for t in tabs]
    ):
        statuses = [
            site.http.get(page, headers=headers, follow_redirects=False).status_code
            for headers in (teacher.headers, marker.headers, outsider.headers, {})
        ]
        assert statuses == [200, 403, 404, 303], page


def test_only_an_admin_manages_accounts_and_a_closed_one_is_shut_out(site, teacher):
    admin = site.person("admin")
    teacher.refused(403, "POST", "/users", email="new@example.org", role="admin")
    teacher.refused(403, "POST", f"/users/{admin.id}/password-links")
    admin.refused(409, "POST", "/users", email=teacher.email.upper(), role="teacher")
    admin.refused(409, "PATCH", f"/users/{admin.id}", active=False)

    admin.patch(f"/users/{teacher.id}", active=False)

    teacher.refused(401, "GET", "/courses")


def test_a_course_keeps_a_teacher_and_a_removed_member_loses_access(site, teacher):
    question = teacher.question()
    marker = site.marker(teacher, question)
    members = f"/courses/{question['course_id']}/members"
    teacher.refused(409, "DELETE", f"{members}/{teacher.id}")
    assert "no account" in teacher.refused(422, "POST", members, email="x@y.z", role="reviewer")

    teacher.call("DELETE", f"{members}/{marker.id}")

    marker.refused(404, "GET", f"/questions/{question['id']}")


def test_a_teacher_who_is_made_a_marker_no_longer_sees_results(site, teacher, ids):
    site.person("admin").patch(f"/users/{teacher.id}", role="reviewer")
    teacher.refused(403, "GET", f"/batches/{ids['batch_id']}/export")
