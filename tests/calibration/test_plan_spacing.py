import pytest
from sqlalchemy import select, update

from marutsuke.calibration import planning
from marutsuke.db import now
from marutsuke.jobs.models import Job


@pytest.mark.both_databases
@pytest.mark.parametrize(("answers", "waits"), [(9, True), (4, False)])
def test_a_batch_with_a_long_queue_lets_other_plans_go_first(
    site, teacher, monkeypatch, answers, waits
):
    monkeypatch.setattr(planning, "LONG_QUEUE", 5)
    monkeypatch.setattr(planning, "REST", 100_000)
    question = teacher.question(items=[{"key": "score", "max_points": 1}])
    batch = teacher.upload(question, [f"answer {n}" for n in range(answers)])
    site.work()
    first, second = teacher.claim(batch, 2)
    draft = planning.draft

    def draft_while_a_grade_arrives(*arguments):
        monkeypatch.setattr(planning, "draft", draft)
        drafted = draft(*arguments)
        teacher.grade(second, {"score": 1})
        return drafted

    teacher.grade(first, {"score": 1})
    monkeypatch.setattr(planning, "draft", draft_while_a_grade_arrives)
    site.work()

    plans = select(Job.batch_id).filter_by(kind="plan")
    assert site.rows(plans) == [batch] * waits
    site.execute(update(Job).values(not_before=now()))
    site.work()
    assert site.rows(plans) == []
