def test_a_courses_token_opens_nothing_else_even_for_an_admin(site):
    admin = site.person("admin")
    ours, other = admin.question(), admin.question()
    lms = site.token_of(admin, course_id=ours["course_id"])

    assert [course["id"] for course in lms.get("/courses")] == [ours["course_id"]]
    assert lms.upload(ours, ["an answer"])
    lms.refused(404, "GET", f"/questions/{other['id']}")
    lms.refused(403, "POST", "/tokens", label="wider")
    lms.refused(403, "POST", "/courses", name="Another")
    lms.refused(403, "GET", "/users")
    members = f"/courses/{ours['course_id']}/members"
    lms.refused(403, "POST", members, email=site.person("teacher").email, role="teacher")
    lms.refused(403, "POST", f"/courses/{ours['course_id']}/deletion", name="Course")


def test_a_token_cannot_be_made_for_somebody_elses_course(site, teacher):
    course_id = site.person("teacher").question()["course_id"]
    teacher.refused(404, "POST", "/tokens", course_id=course_id)


def test_a_revoked_token_stops_at_once(site, teacher):
    reader = site.token_of(teacher, access="read")
    assert reader.get("/courses") == []
    listed = teacher.get("/tokens")[-1]
    assert listed["access"] == "read"
    teacher.call("DELETE", f"/tokens/{listed['id']}")
    reader.refused(401, "GET", "/courses")
