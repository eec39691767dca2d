from sqlalchemy import select

from marutsuke.calibration.models import KeptForecast
from tests.support.classes import synthetic_class


def test_a_large_batchs_kept_forecast_follows_its_model_and_its_target(site, teacher, monkeypatch):
    monkeypatch.setattr("marutsuke.calibration.forecasts.QUICK_ROWS", 100)
    students = synthetic_class("en", 300)
    question = teacher.question(**students.question, target_rmse=0.2)
    path = f"/batches/{teacher.upload(question, students.answers(graded=60))}"
    assert teacher.get(f"{path}/forecast")["rough"]

    site.work()

    (kept,) = site.rows(select(KeptForecast.forecast))
    assert (teacher.get(f"{path}/forecast"), kept["rough"]) == (kept, False)
    teacher.patch(path, target_rmse=0.22)
    assert teacher.get(f"{path}/forecast")["at_target"]["target_rmse"] == 0.22
