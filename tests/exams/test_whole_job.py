"""From an upload to an export, over REST."""

import pytest

from tests.support.classes import synthetic_class

pytestmark = pytest.mark.both_databases


def test_a_file_is_graded_certified_and_exported(site, teacher):
    students = synthetic_class("ja", 500)
    question = teacher.question(**students.question, target_rmse=0.15)
    path = f"/questions/{question['id']}/batches"
    batch = teacher.call("POST", path, files={"file": ("answers.csv", students.csv())})["id"]

    graded = teacher.mark(batch, students.truth)

    status = teacher.batch(batch)
    counts = status["counts"]
    assert len(graded) == len(set(graded)) == counts["human"] < 0.6 * counts["total"]
    assert counts["model"] > 0 == counts["open"]
    assert status["assurance"] == "certified"
    assert status["certificate"]["confidence_level"] == 0.95
    assert 0 < status["certificate"]["rmse_bound"] <= 0.15
    students.check_export(teacher.export(batch))
    results = teacher.results(batch, limit=120)
    assert list(results) == list(students.texts)
    totals = {student: result["total"] for student, result in results.items()}
    assert students.rmse(totals, question["max_points"]) <= 0.15
    assert {r["status"] for r in results.values() if r["source"] == "model"} == {"provisional"}

    teacher.post(f"/batches/{batch}/release")
    assert {result["status"] for result in teacher.results(batch).values()} == {"final"}


@pytest.mark.parametrize("method", ["forecast", "dev"])
def test_without_an_audit_results_are_only_estimated(site, teacher, method):
    students = synthetic_class("en", 400)
    settings = {"audit": False, "method": method, "dev_size": 80, "target_rmse": 0.15}
    batch = teacher.upload(teacher.question(**students.question, **settings), students.answers())

    teacher.mark(batch, students.truth)

    status = teacher.batch(batch)
    assert status["counts"]["model"] > 0
    assert (status["assurance"], status["certificate"]) == ("estimated", None)
    assert {row["Assurance"] for row in teacher.export(batch)} == {"estimated"}
    teacher.refused(409, "GET", f"/batches/{batch}/certificate")


def test_a_small_batch_goes_to_people_whole_and_needs_no_model(site, teacher):
    question = teacher.question()
    batch = teacher.upload(question, [f"answer {number}" for number in range(12)])

    assert teacher.batch(batch)["by_hand"] == "too-small"
    assert len(teacher.claim(batch, 100)) == 12
    site.work()
    assert teacher.get(f"/questions/{question['id']}/models") == []


def test_a_later_batch_reuses_the_grades_and_has_its_own_audit(site, teacher):
    first, second = synthetic_class("ja", 300), synthetic_class("ja", 400, seed=1)
    question = teacher.question(**first.question, target_rmse=0.15)
    teacher.upload(question, first.answers(graded=300))
    batch = teacher.upload(question, second.answers())
    site.work()

    assert teacher.batch(batch)["state"] in ("reviewing", "auditing")
    graded = teacher.mark(batch, second.truth)

    assert not set(graded) & first.truth.keys()
    certificate = teacher.get(f"/batches/{batch}/certificate")
    assert certificate["answers"] == 400
    assert certificate["model"]["grades"] > len(graded)
    assert certificate["audits"][0]["draws"]


def test_each_item_can_have_its_own_target(site, teacher):
    students = synthetic_class("ja", 600)
    keys = [item["key"] for item in students.question["items"]]
    settings = {"scope": "item", "target_rmse": 0.25, "item_targets": {keys[0]: 0.2}}
    batch = teacher.upload(teacher.question(**students.question, **settings), students.answers(150))
    site.work()

    assert any(len(task["items"]) < len(keys) for task in teacher.claim(batch, 50))
    teacher.mark(batch, students.truth)

    assert teacher.batch(batch)["taus"].keys() == set(keys)
    audits = teacher.get(f"/batches/{batch}/certificate")["audits"]
    assert [audit["target_rmse"] for audit in audits] == [0.2, 0.25, 0.25]
    assert all(audit["rmse_bound"] <= audit["target_rmse"] for audit in audits)
    students.check_export(teacher.export(batch))


def test_outside_scores_let_the_model_score_what_it_cannot_read(site, teacher):
    truth = {f"answer {n * 7919 % 1009}": {"score": n * n % 7 % 3} for n in range(400)}
    answers = [{"text": text, "outside_scores": {"llm": s["score"]}} for text, s in truth.items()]
    batch = teacher.upload(teacher.question(target_rmse=0.2), answers)

    assert len(teacher.mark(batch, truth)) < 200
    wrong = sum(a != b["score"] for a, b in zip(teacher.totals(batch), truth.values(), strict=True))
    assert wrong < 10
