import re

import pytest

BETTER = {"light": 1, "water": 0}
UPHELD = {"outcome": "upheld", "scores": BETTER, "reply": "Half right."}


def lodge(marked, student="s2", grounds="Chiba says that soil counts"):
    appeal = marked.teacher.post(f"{marked.answer(student)}/appeals", grounds=grounds)
    return f"/appeals/{appeal['id']}"


@pytest.mark.both_databases
def test_an_upheld_appeal_changes_the_export_and_offers_the_answers_like_it(marked, page):
    teacher = marked.teacher
    marked.release()
    appeal = lodge(marked)
    (listed,) = teacher.get(f"{marked.course}/appeals", status="open")["items"]
    assert (listed["student"]["name"], listed["total"]) == ("Chiba", 0)
    assert "Chiba" in page(teacher, f"{marked.course}/appeals")

    decided = teacher.post(f"{appeal}/decision", **UPHELD)
    assert (decided["total"], decided["new_total"], decided["decided_by"]) == (0, 1, teacher.email)
    assert [row["Total"] for row in teacher.export(marked.batch)][2:5] == ["1", "0", "0"]
    assert teacher.get(f"{marked.course}/appeals", status="open")["items"] == []
    assert "Half right." in page(teacher, f"{marked.exam}/feedback", student="s2")
    kinds = [event["kind"] for event in teacher.get(f"{marked.answer('s2')}/history")]
    assert kinds == ["grade", "released", "appealed", "grade", "upheld"]

    related = teacher.get(f"{appeal}/related")
    assert [each["name"] for each in related["identical"]] == ["Doi"]
    assert [each["name"] for each in related["similar"]] == ["Endo"]
    assert "Give them the same mark" in page(teacher, appeal)
    teacher.post(f"{appeal}/extension")
    assert teacher.get(f"{appeal}/related")["identical"] == []
    assert [row["Total"] for row in teacher.export(marked.batch)][2:5] == ["1", "1", "0"]
    assert "was upheld" in teacher.get(f"{marked.answer('s3')}/history")[-1]["reason"]


def test_extending_an_appeal_lowers_nobody(marked):
    marked.teacher.correct(marked.result("s3"), {"light": 2, "water": 0}, identical=False)
    marked.release()
    appeal = lodge(marked)
    marked.teacher.refused(409, "POST", f"{appeal}/extension")
    marked.teacher.post(f"{appeal}/decision", **UPHELD)
    marked.teacher.post(f"{appeal}/extension")
    assert marked.result("s3")["total"] == 2


def test_upholding_never_lowers_a_mark_that_rose_while_the_appeal_waited(marked):
    teacher = marked.teacher
    marked.release()
    first, second = lodge(marked), lodge(marked, "s3")
    teacher.post(f"{first}/decision", **UPHELD | {"scores": {"light": 2, "water": 0}})
    teacher.post(f"{first}/extension")

    assert "without lowering" in teacher.refused(422, "POST", f"{second}/decision", **UPHELD)
    assert marked.result("s3")["total"] == 2


def test_the_home_page_tells_of_an_appeal_those_who_can_open_it(marked, page):
    marked.release()
    lodge(marked)
    assert "Appeals awaiting a decision: 1." in page(marked.teacher, "/")
    assert "Appeals" not in page(marked.marker, "/")


def test_only_a_released_mark_is_appealed_and_only_once_at_a_time(marked):
    teacher, path = marked.teacher, f"{marked.answer('s2')}/appeals"
    assert "released" in teacher.refused(409, "POST", path, grounds="Why?")
    marked.release()
    appeal = lodge(marked)
    assert "already" in teacher.refused(409, "POST", path, grounds="Why?")
    teacher.call("DELETE", f"/batches/{marked.batch}/release")
    assert "reopened" in teacher.refused(409, "POST", f"{appeal}/decision", **UPHELD)
    teacher.post(f"{appeal}/decision", outcome="withdrawn")
    assert "closed" in teacher.refused(409, "POST", f"{appeal}/decision", **UPHELD)


def test_a_refused_or_rejecting_decision_leaves_the_mark(marked):
    teacher = marked.teacher
    marked.release()
    before, path = marked.result("s1"), f"{lodge(marked, 's1')}/decision"
    for status, change, cause in [
        (422, {"scores": before["scores"]}, "change the mark"),
        (422, {}, "without lowering"),
        (422, {"scores": None}, "missing"),
        (422, {"reply": " "}, "reply"),
        (409, {"revision": 0}, "changed"),
    ]:
        assert cause in teacher.refused(status, "POST", path, **UPHELD | change)
    assert teacher.post(path, **UPHELD | {"outcome": "rejected"})["new_total"] is None
    assert marked.result("s1") == before


def test_a_teacher_who_is_alone_in_the_course_decides_on_their_own_mark(mark_class):
    marked = mark_class(by_teacher=True)
    marked.release()
    assert marked.teacher.post(f"{lodge(marked)}/decision", **UPHELD)["new_total"] == 1


def test_the_first_grader_refers_it_to_a_marker_who_learns_no_identity(site, mark_class, page):
    marked = mark_class(by_teacher=True)
    teacher, marker = marked.teacher, site.marker(marked.teacher, marked.question)
    marked.release()
    appeal, other = lodge(marked), lodge(marked, "s4")
    assert marker.email in teacher.refused(403, "POST", f"{appeal}/decision", **UPHELD)
    assert "someone else must decide" in page(teacher, appeal)
    sidestep = {"scores": BETTER, "revision": marked.result("s2")["revision"]}
    teacher.refused(409, "POST", f"{marked.answer('s2')}/grades", **sidestep)
    teacher.refused(422, "PATCH", appeal, referred_to=teacher.id)
    marker.refused(404, "GET", appeal)

    teacher.patch(appeal, referred_to=marker.id, note="Is soil enough?")
    marker.refused(404, "POST", f"{other}/decision", **UPHELD)
    marker.refused(403, "POST", f"{appeal}/decision", outcome="withdrawn")
    listed = marker.get(f"{marked.course}/appeals")
    assert [each["note"] for each in listed["items"]] == ["Is soil enough?"]
    seen = [listed, page(marker, f"{marked.course}/appeals"), page(marker, appeal)]
    seen += [marker.post(f"{appeal}/decision", **UPHELD), page(marker, appeal)]
    for secret in ("Chiba", "Doi", "s2", "/answers/", "answer_id"):
        assert not any(secret in re.sub(r'name="csrf-token".*', "", str(each)) for each in seen)
    marker.refused(403, "GET", f"{appeal}/related")
    assert marked.result("s2")["total"] == 1


def test_an_appeal_is_not_referred_to_the_marker_who_gave_the_mark(marked):
    marked.release()
    marked.teacher.refused(422, "PATCH", lodge(marked, "s3"), referred_to=marked.marker.id)
