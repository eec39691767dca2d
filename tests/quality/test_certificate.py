import json

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from marutsuke.cli import app
from marutsuke.quality.certificate import Certificate
from marutsuke.review.models import Grade
from tests.support.audits import Auditing


def verify(tmp_path, certificate):
    file = tmp_path / "certificate.json"
    file.write_text(json.dumps(certificate), encoding="utf-8-sig")
    return CliRunner().invoke(app, ["verify", str(file)])


@pytest.mark.parametrize("scope", ["total", "item"])
def test_a_certificate_verifies_and_a_doctored_one_does_not(site, teacher, tmp_path, scope):
    audit = Auditing(site, teacher, scope=scope)
    teacher.mark(audit.batch, audit.students.truth)
    certificate = teacher.get(f"{audit.path}/certificate")
    bound, (first, *others) = certificate["rmse_bound"], certificate["audits"]

    assert bound == audit.status["certificate"]["rmse_bound"]
    assert certificate["one_point_errors"] == int((10 * bound) ** 2 * 400)
    assert certificate["graders"][0]["grades"] == len(set(site.rows(select(Grade.answer_id))))
    assert "does not mean that 95%" in certificate["does_not_promise"][0]
    assert "S0001" not in json.dumps(certificate)
    assert "Verified" in verify(tmp_path, certificate).output
    page = site.http.get(f"{audit.path}/certificate", headers=teacher.headers).text
    for record in Certificate.model_validate(certificate).audits:
        drawn = record.differences()
        assert (
            f"blind: {len(drawn)}. The model's score differed on {sum(map(bool, drawn))}." in page
        )

    for change, complaint in [
        ({"rmse_bound": bound / 2}, "for rmse_bound"),
        ({"one_point_errors": 1}, "for one_point_errors"),
        ({"confidence_level": 0.99}, "for confidence_level"),
        ({"answers": 800}, "audits.rmse_bound"),
        ({"audits": [first | {"draws": first["draws"][:2]}, *others]}, "audits.rmse_bound"),
        ({"audits": [first | {"draws": first["draws"] * 2}, *others]}, "draw is repeated"),
        ({"audits": [], "rmse_bound": 0, "bound_points": 0, "one_point_errors": 0}, "do not fit"),
    ]:
        assert complaint in str(verify(tmp_path, certificate | change).exception)


def test_a_batch_graded_by_hand_has_a_bound_of_zero(teacher, tmp_path):
    batch = teacher.upload(teacher.question(), [{"text": "a", "scores": {"score": 1}}])
    certificate = teacher.get(f"/batches/{batch}/certificate")
    assert (certificate["rmse_bound"], certificate["audits"]) == (0, [])
    assert verify(tmp_path, certificate).exit_code == 0


def test_a_certificate_of_the_first_release_verifies(tmp_path):
    units = [{"size": 1, "weight": 1.0, "predicted": [0], "graded": None}]
    audit = {"items": [{"key": "a", "points": [0, 2]}], "units": units, "draws": []}
    audit |= {"delta": 0.05, "target_rmse": 0.1, "rmse_bound": 0.1, "tau": 0.9}
    certificate = {
        **dict.fromkeys(["question", "batch", "promises"], ""),
        **dict.fromkeys(["format", "batch_id", "rubric_version", "last_grade_id"], 1),
        **{"issued_at": "2027-01-01T00:00:00Z", "model": None, "graders": [], "audits": [audit]},
        **{"answers": 100, "scored_by_model": 1, "max_points": 2, "confidence_level": 0.95},
        **{"rmse_bound": 0.1, "bound_points": 0.2, "one_point_errors": 4, "does_not_promise": []},
    }
    assert "at most 0.1000" in verify(tmp_path, certificate).output
