from tests.support.audits import Auditing

FULL = {"light": 2, "water": 1}


def test_a_reason_is_kept_in_the_history_and_from_the_student(marked, page):
    teacher = marked.teacher
    teacher.correct(marked.result("s2"), FULL, reason="Soil was in the lesson", comment="Good")
    first, second = teacher.get(f"{marked.answer('s3')}/history")
    assert (first["by"], first["total"], first["reason"]) == (marked.marker.email, 0, "")
    assert (second["by"], second["total"], second["on_identical"]) == (teacher.email, 3, True)
    assert second["reason"] == "Soil was in the lesson"
    assert "Soil was in the lesson" in page(teacher, marked.answer("s2"))
    for outgoing in (page(teacher, f"{marked.exam}/feedback"), str(teacher.export(marked.batch))):
        assert "Good" in outgoing
        assert "Soil was in the lesson" not in outgoing


def test_an_override_can_be_for_one_answer_alone(marked):
    marked.teacher.correct(marked.result("s2"), FULL, identical=False)
    assert (marked.result("s2")["total"], marked.result("s3")["total"]) == (3, 0)
    assert len(marked.teacher.get(f"{marked.answer('s3')}/history")) == 1


def test_a_replaced_text_stays_in_the_history_and_stops_a_correction_meant_for_it(marked):
    teacher, question = marked.teacher, f"/questions/{marked.question['id']}"
    sent = teacher.post(f"{question}/answers", external_id="z", text="Somebody sings to it.")
    path = f"/answers/{sent['answer_id']}"
    teacher.post(f"{question}/answers", external_id="z", text="Sunlight")
    graded, replaced = teacher.get(f"{path}/history")
    assert (graded["total"], replaced["earlier_text"]) == (0, "Somebody sings to it.")
    stale = {"scores": FULL, "revision": 0, "resubmissions": 0}
    assert "another text" in teacher.refused(409, "POST", f"{path}/grades", **stale)


def test_the_models_part_and_its_highlights_appear_only_after_the_audit(site, teacher, page):
    audit = Auditing(site, teacher)
    for result in list(teacher.results(audit.batch).values())[145:155]:
        path = f"/answers/{result['answer_id']}"
        assert "How the model reads it" not in page(teacher, path)
        assert "model" not in [event["kind"] for event in teacher.get(f"{path}/history")]
    assert teacher.results(audit.batch, source="model") == {}

    audit.finish()
    teacher.post(f"{audit.path}/release")
    result = next(iter(teacher.results(audit.batch, source="model", min_total=2).values()))
    path = f"/answers/{result['answer_id']}"
    teacher.upload(audit.question, [*audit.students.answers()[:20], "来年の答え"])
    site.work()
    assert "<mark>" in page(teacher, path)
    exam = f"/exams/{audit.status['exam_id']}"
    sheet = page(teacher, f"{exam}/feedback", student=result["external_id"])
    assert "Scored by a model" in sheet

    appeal = teacher.post(f"{path}/appeals", grounds="Please read it")
    assert (appeal["source"], appeal["grader"], appeal["may_decide"]) == ("model", None, True)
    model, released, appealed = teacher.get(f"{path}/history")
    assert (model["kind"], model["total"]) == ("model", result["total"])
    assert (released["kind"], appealed["reason"]) == ("released", "Please read it")
