import pytest

from tests.support.audits import Auditing

ITEMS = [{"key": "idea", "max_points": 2}, {"key": "detail", "max_points": 1}]


def test_a_strict_marker_shows_on_the_item_that_they_are_strict_on(site, teacher):
    question = teacher.question(ITEMS, target_rmse=0.05)
    path = f"/questions/{question['id']}"
    marker, other = site.marker(teacher, question), site.marker(teacher, question)
    teacher.patch(f"{path}/marking", double_share=1)
    batch = teacher.upload(question, [f"answer {number}" for number in range(20)])
    for index, task in enumerate(marker.claim(batch, 20)):
        marker.grade(task, {"idea": 2 if index < 10 else 1, "detail": 1})
    for task in other.claim(batch, 20):
        other.grade(task, {"idea": 2, "detail": 1})

    total, idea, detail = marker.get(f"{path}/graders/{marker.id}")["double_marking"]

    assert (idea["item"], idea["agreement"]["value"]) == ("idea", pytest.approx(0.5))
    assert (
        idea["severity"]["low"] < idea["severity"]["value"] == -0.5 < idea["severity"]["high"] < 0
    )
    assert idea["drift"]["value"] == -1
    assert detail["severity"]["low"] < 0 < detail["severity"]["high"]
    assert total == idea | {"item": None}
    page = site.http.get(f"{path}/my-marking", headers=marker.headers).text
    assert (page.count("Getting stricter"), page.count("More lenient")) == (2, 0)
    marker.refused(403, "GET", f"{path}/graders/{other.id}")
    teacher.refused(404, "GET", f"{path}/graders/{site.person('reviewer').id}")

    (report,) = teacher.get(f"/batches/{batch}/agreement")["parts"]
    assert report["people"]["rmse_points"]["value"] == pytest.approx(0.5**0.5)
    assert (report["model"], report["target_is_tighter"]) == (None, True)
    page = site.http.get(f"/batches/{batch}/certificate", headers=teacher.headers).text
    assert "is tighter than" in page
    teacher.patch(f"/batches/{batch}", target_rmse=0.3)
    assert not teacher.get(f"/batches/{batch}/agreement")["parts"][0]["target_is_tighter"]


def test_the_report_sets_the_model_beside_people(site, teacher):
    audit = Auditing(site, teacher)
    (task,) = teacher.claim(audit.batch)
    teacher.grade(task, audit.opposite(task["text"]))
    audit.finish()
    marker = site.marker(teacher, audit.question)
    teacher.patch(f"/questions/{audit.question['id']}/marking", double_share=1)
    given = audit.students.truth | audit.predicted | {task["text"]: audit.opposite(task["text"])}
    marked = marker.mark(audit.batch, given)

    (report,) = teacher.get(f"{audit.path}/agreement")["parts"]

    draws = audit.status["proof"]["draws"]
    assert (report["model"]["answers"], report["people"]["answers"]) == (draws, len(marked))
    assert report["model"]["exact"]["value"] == pytest.approx(1 - 1 / draws, abs=1 / draws - 1e-3)
    assert report["people"]["rmse_points"]["value"] == 0 < report["people"]["rmse_points"]["high"]
    page = site.http.get(f"{audit.path}/certificate", headers=teacher.headers).text
    assert "One marker and another" in page
    assert "is tighter than" not in page
