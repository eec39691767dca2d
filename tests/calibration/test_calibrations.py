from tests.support.classes import synthetic_class

STUDENTS = synthetic_class("en", 400)


def dev_answers(count):
    return [{"text": text, "scores": s} for text, s in list(STUDENTS.truth.items())[:count]]


def calibrate(site, teacher, question, **body):
    reply = teacher.send("POST", f"/questions/{question['id']}/calibrations", json=body)
    assert (reply.status_code, reply.json()["state"]) == (202, "queued")
    site.work()
    return teacher.get(f"/calibrations/{reply.json()['id']}")


def test_dev_answers_give_a_tau_that_the_next_batch_uses(site, teacher):
    question = teacher.question(**STUDENTS.question, audit=False)

    fitted = calibrate(site, teacher, question, target_rmse=0.1, answers=dev_answers(120))

    assert (fitted["state"], fitted["method"], fitted["void"]) == ("done", "dev", False)
    assert 0 < fitted["tau"] < 1
    assert 0 < fitted["coverage"] < 1
    assert 0 < fitted["rmse"] <= 0.1
    coverages = [point["coverage"] for point in fitted["curve"]]
    assert coverages == sorted(coverages) != coverages[::-1]

    batch = teacher.upload(question, STUDENTS.answers())
    site.work()
    status = teacher.batch(batch)
    assert status["state"] == "reviewing"
    teacher.mark(batch, STUDENTS.truth)
    by_model = [r["confidence"] for r in teacher.results(batch).values() if r["source"] == "model"]
    assert min(by_model) >= status["taus"][""] == teacher.batch(batch)["taus"][""]

    teacher.patch(f"/questions/{question['id']}", scorer={"seed": 1})
    assert teacher.get(f"/calibrations/{fitted['id']}")["void"]


def test_the_forecast_method_calibrates_on_the_open_batch(site, teacher):
    question = teacher.question(**STUDENTS.question)
    batch = teacher.upload(question, STUDENTS.answers(graded=120))

    fitted = calibrate(site, teacher, question, target_rmse=0.08)

    assert fitted["method"] == "forecast"
    assert 0 < fitted["rmse"] <= teacher.batch(batch)["target_rmse"] == 0.08


def test_too_few_or_bad_dev_answers_change_nothing(teacher):
    question = teacher.question(**STUDENTS.question)
    path = f"/questions/{question['id']}/calibrations"
    few, bad = dev_answers(5), [*dev_answers(40), {"text": "x", "scores": {}}]

    assert "Too few dev" in teacher.refused(422, "POST", path, target_rmse=0.2, answers=few)
    assert "answers[40]" in teacher.refused(422, "POST", path, target_rmse=0.2, answers=bad)

    assert teacher.get(f"/questions/{question['id']}") == question
    assert teacher.totals(teacher.upload(question, [few[0]["text"]])) == [None]


def test_dev_answers_do_not_change_a_mark_that_a_student_has(site, teacher):
    question = teacher.question()
    batch = teacher.upload(question, [{"text": "dev 1", "scores": {"score": 2}}])
    answers = [{"text": f"dev {number}", "scores": {"score": 0}} for number in range(40)]

    fitted = calibrate(site, teacher, question, target_rmse=0.1, answers=answers)

    assert (fitted["state"], teacher.totals(batch)) == ("done", [2])


def test_while_all_grades_are_the_same_the_model_scores_nothing(site, teacher):
    texts = list(STUDENTS.truth)
    same = [{"text": text, "scores": {"score": 2}} for text in texts[:100]]
    batch = teacher.upload(teacher.question(audit=False), [*same, *texts[100:]])
    site.work()

    status = teacher.batch(batch)
    assert (status["state"], status["counts"]["model"]) == ("teaching", 0)
    assert teacher.claim(batch)


def test_the_forecast_is_rough_at_upload_and_narrows(site, teacher):
    batch = teacher.upload(teacher.question(**STUDENTS.question), STUDENTS.answers(graded=120))
    rough = teacher.get(f"/batches/{batch}/forecast")
    site.work()
    sharp = teacher.get(f"/batches/{batch}/forecast")

    widths = [each["at_target"]["high"] - each["at_target"]["low"] for each in (rough, sharp)]
    assert (rough["rough"], sharp["rough"]) == (True, False)
    assert widths[0] > widths[1] > 0
    assert sharp["curve"][0]["likely"] > sharp["curve"][-1]["likely"] >= 100
