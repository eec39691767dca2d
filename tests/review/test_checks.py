import pytest

FULL, NONE = {"score": 2}, {"score": 0}
KNOWN = {"known 1": FULL, "known 2": NONE, "known 3": FULL}


@pytest.fixture
def checks(teacher, question):
    path = f"/questions/{question['id']}/check-answers"
    return [teacher.post(path, text=text, scores=scores) for text, scores in KNOWN.items()]


@pytest.fixture
def always(monkeypatch):
    """Every answer brings a check answer along."""
    monkeypatch.setattr("marutsuke.review.serving._chance.random", lambda: 0.0)


def test_checks_are_not_used_until_they_are_switched_on(marker, teacher, question, checks, always):
    batch = teacher.upload(question, ["real"])
    assert [(task["text"], task["blind"]) for task in marker.claim(batch, 5)] == [("real", False)]


@pytest.mark.both_databases
def test_a_check_looks_like_any_answer_and_marks_nobody(
    site, teacher, marker, question, checks, arrange, always
):
    arrange(check_share=0.1)
    texts = [f"real {number:02}" for number in range(10)]
    batch = teacher.upload(question, texts)
    seen = []
    while tasks := marker.claim(batch, 2):
        assert len(tasks) <= 2
        seen += [(task, marker.grade(task, {"score": 1})) for task in tasks]

    assert sorted(task["text"] for task, _ in seen) == [*KNOWN, *texts]
    looks = {
        task["text"]: (task | {"id": 0, "text": ""}, saved | {"id": 0, "created_at": ""})
        for task, saved in seen
    }
    assert any(looks[text] == looks["known 1"] for text in texts)
    assert [saved["id"] for _, saved in seen] == list(range(1, 14))
    later = teacher.upload(question, list(KNOWN))
    assert (teacher.totals(batch), teacher.totals(later)) == ([1] * 10, [None] * 3)
    assert len(teacher.claim(later, 9)) == 3


def test_a_batch_never_waits_for_a_check_and_nobody_else_gets_it(
    site, teacher, marker, question, checks, arrange, always
):
    arrange(check_share=0.1)
    batch = teacher.upload(question, ["real"])
    check, real = sorted(marker.claim(batch, 2), key=lambda task: task["text"])
    assert check["text"] in KNOWN

    site.let_claims_run_out()
    assert teacher.claim(batch, 5) == [real]
    teacher.grade(real, FULL)
    assert teacher.batch(batch)["state"] == "done"


@pytest.mark.both_databases
def test_a_new_marker_qualifies_first(site, teacher, marker, question, checks, arrange):
    arrange(qualifying_answers=2)
    batch = teacher.upload(question, ["real"])
    round_ = marker.claim(batch, 6)
    assert len(round_) == 2
    assert marker.claim(batch, 6, have=[task["id"] for task in round_]) == []
    marker.refused(409, "POST", "/tasks/1/grade", scores=FULL, version=1)

    figures = f"/questions/{question['id']}/graders/{marker.id}"
    for task in round_:
        assert marker.get(figures)["check_answers"] == []
        marker.grade(task, KNOWN[task["text"]])

    assert marker.get(figures)["check_answers"][0]["answers"] == 2
    assert [task["text"] for task in marker.claim(batch, 6)] == ["real"]


def test_a_marker_who_fails_waits_to_be_admitted(site, teacher, marker, question, checks, arrange):
    arrange(qualifying_answers=5)
    batch = teacher.upload(question, ["real"])
    *right, wrong = marker.claim(batch, 6)
    for task in right:
        marker.grade(task, KNOWN[task["text"]])
    version = marker.grade(wrong, {"score": 1})["version"]

    assert "differed" in marker.refused(409, "POST", f"/batches/{batch}/claims")
    path = f"/tasks/{wrong['id']}/grade"
    marker.refused(409, "POST", path, scores=KNOWN[wrong["text"]], version=version)
    page = f"/questions/{question['id']}/graders/{marker.id}"
    shown = [site.http.get(page, headers=who.headers).text for who in (teacher, marker)]
    assert [wrong["text"] in html for html in shown] == [True, False]

    arrange(admitted=[marker.id])
    assert [task["text"] for task in marker.claim(batch)] == ["real"]


def test_a_check_outlives_a_batch_but_not_its_rubric(teacher, marker, question, checks, arrange):
    arrange(qualifying_answers=3)
    path = f"/questions/{question['id']}"
    teacher.call("DELETE", f"/batches/{teacher.upload(question, ['gone'])}")
    assert teacher.get(f"{path}/check-answers") == checks
    assert "blank" in teacher.refused(422, "POST", f"{path}/check-answers", text=" ", scores=FULL)

    teacher.patch(path, items=[{"key": "score", "max_points": 2}, {"key": "b", "max_points": 1}])

    assert not any(check["in_use"] for check in teacher.get(f"{path}/check-answers"))
    assert marker.claim(teacher.upload(question, ["real"]))[0]["text"] == "real"
