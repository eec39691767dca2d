"""A large batch's status comes from stored figures, and must never be wrong for that."""

import pytest
from sqlalchemy import delete, event

from marutsuke.exams import tallies
from marutsuke.jobs.models import Job

TRUTH = {"yes": {"score": 2}, "no": {"score": 0}}


@pytest.fixture(autouse=True)
def every_batch_is_large(monkeypatch):
    monkeypatch.setattr(tallies, "QUICK_ROWS", 0)


@pytest.fixture
def question(teacher):
    return teacher.question()


@pytest.fixture
def batch(site, teacher, question):
    batch = teacher.upload(question, ["yes", "no", "no"])
    site.work()
    return batch


def grade_all(teacher, batch):
    for task in teacher.claim(batch, 10):
        teacher.grade(task, TRUTH[task["text"]])


def statements_of(site, call):
    statements = []
    event.listen(site.database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    call()
    return " ".join(statements)


@pytest.mark.both_databases
def test_figures_catch_up_with_the_next_plan(site, teacher, batch):
    grade_all(teacher, batch)

    lagging = teacher.batch(batch)
    assert (lagging["state"], lagging["behind"], lagging["counts"]["open"]) == (
        "reviewing",
        True,
        3,
    )
    site.work()
    status = teacher.batch(batch)
    assert (status["state"], status["behind"], status["counts"]["duplicate"]) == ("done", False, 1)


def test_pages_that_are_polled_read_no_answers(site, teacher, question, batch):
    exam = teacher.batch(batch)["exam_id"]
    grade_all(teacher, batch)
    paths = ["/", f"/questions/{question['id']}", f"/exams/{exam}", f"/batches/{batch}"]

    def visit():
        for path in (*paths, f"/api/v1/batches/{batch}"):
            teacher.http.get(path, headers=teacher.headers).raise_for_status()

    read = statements_of(site, visit)
    assert "FROM batches" in read
    assert "FROM answers" not in read


def test_figures_that_say_done_are_not_believed_after_a_change(site, teacher, question, batch):
    teacher.mark(batch, TRUTH)
    items = [{"key": "score", "max_points": 2}, {"key": "new", "max_points": 1}]

    teacher.patch(f"/questions/{question['id']}", items=items)

    assert teacher.batch(batch)["state"] != "done"
    teacher.refused(409, "POST", f"/batches/{batch}/release")


def test_a_release_does_not_wait_for_the_figures(teacher, batch):
    grade_all(teacher, batch)

    released = teacher.post(f"/batches/{batch}/release")

    assert (released["state"], released["counts"]["open"]) == ("released", 0)


def test_with_no_plan_on_its_way_the_ledger_is_read(site, teacher, batch):
    grade_all(teacher, batch)
    site.execute(delete(Job))

    assert teacher.batch(batch)["state"] == "done"


def test_an_appeal_reaches_the_figures_of_a_released_batch(site, teacher, batch):
    teacher.mark(batch, TRUTH)
    teacher.post(f"/batches/{batch}/release")
    teacher.correct(teacher.results(batch)["s2"], {"score": 1}, comment="On appeal")
    site.work()

    assert "FROM answers" not in statements_of(site, lambda: teacher.batch(batch))
    assert teacher.batch(batch)["counts"]["human"] == 3
