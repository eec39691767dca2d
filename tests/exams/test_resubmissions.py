import pytest
from sqlalchemy import event, select

from marutsuke.accounts.models import User
from marutsuke.exams import intake
from marutsuke.exams.intake_models import EarlierText
from marutsuke.exams.models import Answer, Batch
from marutsuke.exams.schemas import AnswerIn
from tests.support.audits import Auditing


def put(site, teacher, batch, **texts):
    answers = [AnswerIn(external_id=student, text=text) for student, text in texts.items()]
    with site.database.transaction() as session:
        user = session.get(User, teacher.id)
        return intake.put_answers(session, user, session.get(Batch, batch), answers)


@pytest.mark.both_databases
def test_grades_stay_with_the_text_that_they_were_given_to(site, teacher):
    graded = [{"text": text, "scores": {"score": 2}} for text in ("a\nb", "shared", "own", "")]
    batch = teacher.upload(teacher.question(), [*graded, "shared"])
    teacher.correct(teacher.results(batch)["s2"], {"score": 1}, identical=False)

    put(site, teacher, batch, s0=" a\r\nb", s1="new", s2="newer", s3="newest", late="own")

    assert teacher.totals(batch) == [2, None, None, None, 2, 2]
    assert site.rows(select(Answer.resubmissions).order_by(Answer.id)) == [0, 1, 1, 1, 0, 0]
    assert site.rows(select(EarlierText.text).order_by(EarlierText.id)) == ["shared", "own", ""]
    history = teacher.get(f"/answers/{teacher.results(batch)['s2']['answer_id']}/grades")
    assert [grade["total"] for grade in history] == [2, 1]
    site.work()
    assert {task["text"] for task in teacher.claim(batch, 10)} == {"new", "newer", "newest"}


def test_an_earlier_certificate_covers_no_late_or_changed_answer(site, teacher):
    audit = Auditing(site, teacher)
    audit.finish()
    results = teacher.results(audit.batch)
    by_model = [student for student, result in results.items() if result["source"] == "model"]
    copied, *changed = by_model[:6]
    texts = {student: f"書き直した答え{student}" for student in changed}
    texts["late"] = audit.students.texts[copied]

    put(site, teacher, audit.batch, **texts)

    assert audit.status["certificate"] is None
    results = teacher.results(audit.batch)
    assert {results[student]["total"] for student in texts} == {None}
    site.work()
    truth = audit.students.truth | audit.predicted
    teacher.mark(audit.batch, dict.fromkeys(texts.values(), truth[audit.undrawn()]) | truth)
    results = teacher.results(audit.batch)
    assert {results[student]["source"] for student in texts} <= {"human", "duplicate"}
    assert audit.status["certificate"]["rmse_bound"] <= 0.3
    assert audit.status["counts"]["model"] > 0


def test_one_answer_reads_none_of_the_others(site, teacher):
    batch = teacher.upload(teacher.question(), [f"answer {number}" for number in range(30)])
    fetched = []

    @event.listens_for(site.database.engine, "before_cursor_execute")
    def count_rows(connection, cursor, statement, parameters, context, many):
        if statement.startswith("SELECT"):
            fetched.append(len(cursor.connection.execute(statement, parameters).fetchall()))

    put(site, teacher, batch, s3="changed")
    put(site, teacher, batch, late="added")

    assert max(fetched) == 1
