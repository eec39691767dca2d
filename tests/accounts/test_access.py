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


def test_a_teacher_who_is_made_a_marker_no_longer_sees_results(site, teacher):
    batch = teacher.upload(teacher.question(), ["an answer"])
    site.person("admin").patch(f"/users/{teacher.id}", role="reviewer")
    teacher.refused(403, "GET", f"/batches/{batch}/export")


def test_a_marker_cannot_release_another_graders_claims(site, teacher):
    question = teacher.question()
    path = f"/batches/{teacher.upload(question, ['an answer'])}/claims?user_id={teacher.id}"
    site.marker(teacher, question).refused(403, "DELETE", path)
