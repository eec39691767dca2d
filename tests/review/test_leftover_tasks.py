"""Tasks that outlast a marker's hold, or the answer that they were made for."""

import pytest

from tests.support.classes import synthetic_class


@pytest.mark.both_databases
def test_an_answer_that_came_with_a_suggestion_is_never_left_to_the_model(site, teacher):
    students = synthetic_class("en", 300)
    question = teacher.question(**students.question, target_rmse=0.2)
    batch = teacher.upload(question, students.answers(graded=60))
    teacher.call("PUT", f"/questions/{question['id']}/help", json={"suggestions": True})
    site.work()
    (task,) = teacher.claim(batch)
    assert teacher.get(f"/tasks/{task['id']}/help")["suggestions"]

    teacher.call("DELETE", f"/batches/{batch}/claims")
    teacher.patch(f"/batches/{batch}", target_rmse=1)
    site.work()

    assert task in teacher.claim(batch, 100)


def test_a_replaced_texts_task_does_not_keep_another_batch_from_being_deleted(teacher):
    question = teacher.question()
    kept, deleted = teacher.upload(question, ["draft"]), teacher.upload(question, ["other"])
    (task,) = teacher.claim(kept)
    teacher.patch(f"/batches/{kept}/answers", answers=[{"external_id": "s0", "text": "final"}])

    teacher.call("DELETE", f"/batches/{deleted}")

    teacher.grade(task, {"score": 2})
    assert teacher.totals(kept) == [None]
