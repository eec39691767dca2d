import pytest
from sqlalchemy import func, select

from marutsuke.operations.copying import tables
from tests.support.audits import Auditing
from tests.support.furnished import STUDENT, furnish


def everything(site):
    with site.database.engine.connect() as connection:
        return repr([connection.execute(table.select()).all() for table in tables()])


def row_counts(site):
    return {table.name: site.rows(select(func.count(table.c.id)))[0] for table in tables()}


@pytest.mark.both_databases
def test_deleting_a_course_leaves_only_its_people_and_the_other_courses(site, teacher):
    kept = furnish(site, teacher)
    before, export = row_counts(site), teacher.export(kept["batch_id"])
    doomed = furnish(site, teacher)
    path = f"/courses/{doomed['course_id']}/deletion"
    teacher.refused(422, "POST", path, name="Another course")

    teacher.post(path, name="Course")

    grown = {name for name, count in row_counts(site).items() if count != before[name]}
    assert grown <= {"users", "credentials"}
    assert teacher.export(kept["batch_id"]) == export
    assert not site.settings.question_folder("models", doomed["question_id"]).exists()
    assert teacher.question()["id"] > doomed["question_id"]


@pytest.mark.both_databases
def test_no_table_keeps_an_erased_students_id_name_or_words(site, teacher):
    ids = furnish(site, teacher)
    secrets = STUDENT.values()
    assert all(secret in everything(site) for secret in secrets)

    teacher.post(f"/courses/{ids['course_id']}/erasures", external_id=ids["external_id"])

    site.work()
    assert [secret for secret in secrets if secret in everything(site)] == []
    teacher.refused(404, "POST", f"/courses/{ids['course_id']}/erasures", external_id="nobody")


def test_erasing_students_changes_nobody_elses_mark(site, teacher):
    audit = Auditing(site, teacher)
    question, batch = audit.question, audit.batch
    path = f"/courses/{question['course_id']}/erasures"
    assert "Release" in teacher.refused(409, "POST", path, external_id="S0001")
    audit.finish()
    bound = teacher.post(f"/batches/{batch}/release")["certificate"]["rmse_bound"]
    marks = {key: result["total"] for key, result in teacher.results(batch).items()}

    for external_id in list(marks)[::20]:
        teacher.post(path, external_id=external_id)
        del marks[external_id]

    site.work()
    assert {key: result["total"] for key, result in teacher.results(batch).items()} == marks
    assert teacher.get(f"/batches/{batch}/certificate")["answers"] == len(marks)
    assert bound <= teacher.batch(batch)["certificate"]["rmse_bound"] < 1.1 * bound
