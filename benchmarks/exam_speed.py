"""The CPU time of an exam's pages, of the status that graders poll, and of the plan job.

python -m benchmarks.exam_speed

The batches are those of `ledger_speed`, on SQLite. In the first exam, 100,000 answers are marked by
hand, so 70,000 tasks are open. In the second, 50,000 students have a pass mark and answer two
questions whose frozen scores stand. A grade is saved before each request, so that the stored
figures are behind, as they are while people work.
"""

import statistics
import tempfile
import time
from pathlib import Path

from sqlalchemy import update

from benchmarks.ledger_speed import audit, upload
from marutsuke.accounts.models import User
from marutsuke.calibration import planning
from marutsuke.calibration.store import ModelStore
from marutsuke.exams import pass_marks
from marutsuke.exams.models import Batch
from marutsuke.operations.memory import collect_less_often
from marutsuke.questions.models import Question, lock_question
from marutsuke.settings import Settings
from tests.support.site import Site

SCORES = {"A": 2, "B": 1, "C": 0}


def milliseconds(call):
    started = time.process_time()
    result = call()
    return 1000 * (time.process_time() - started), result


def marked_by_hand(site, teacher):
    batch = upload(teacher, 100_000)
    teacher.patch(f"/batches/{batch}", target_rmse=None)
    site.work(["light"])
    return batch


def near_a_pass_mark(site, teacher):
    first, second = upload(teacher, 50_000), upload(teacher, 50_000)
    site.execute(update(Batch).filter_by(id=second).values(exam_id=1))
    site.execute(update(Question).values(course_id=1))
    with site.database.transaction() as session:
        for batch in (first, second):
            audit(session, session.get(Batch, batch), session.get(User, teacher.id))
    teacher.patch("/exams/1", cut_scores=[6])
    site.work(["light"])
    return first


def time_pages(teacher, batch):
    late = teacher.get("/exams/1/gradebook", student="49999", limit=1)["items"][0]["marks"][0]
    paths = {
        "Status": f"/api/v1/batches/{batch}",
        "Home page": "/",
        "Question page": "/questions/1",
        "Batch page": f"/batches/{batch}",
        "Exam page": "/exams/1",
        "Gradebook, first page": "/exams/1/gradebook",
        "Gradebook, a later page": f"/exams/1/gradebook?cursor={late['answer_id'] - 50}",
        "Gradebook, search": "/exams/1/gradebook?student=49999",
    }

    def visit(path):
        teacher.grade(teacher.claim(batch)[0], SCORES)
        spent, reply = milliseconds(lambda: teacher.http.get(path, headers=teacher.headers))
        reply.raise_for_status()
        return spent

    return {name: statistics.median(map(visit, [path] * 5)) for name, path in paths.items()}


def time_plan(site, batch_id):
    with site.database.transaction() as session:
        checking, _ = milliseconds(lambda: pass_marks.check(session, session.get(Batch, batch_id)))
    with site.database.transaction() as session:
        store, batch = ModelStore(site.settings), session.get(Batch, batch_id)
        drafting, drafted = milliseconds(lambda: planning.draft(session, store, batch))
        lock_question(session, batch.question_id)
        locked, _ = milliseconds(lambda: (planning.carry_out(session, drafted), session.flush()))
    return {"Pass-mark check": checking, "Plan": drafting, "Plan, holding the lock": locked}


def main():
    collect_less_often()  # As the server and its light worker do.
    columns = []
    for prepare in (marked_by_hand, near_a_pass_mark):
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Settings(data_dir=Path(folder), database_url=None, encoder="none"))
            with site.http:
                teacher = site.person("teacher")
                batch = prepare(site, teacher)
                columns.append(time_pages(teacher, batch) | time_plan(site, batch))
            site.database.engine.dispose()
    print("| CPU ms | 100,000 answers by hand | 50,000 students, pass mark |")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:.0f}' for column in columns)} |")


if __name__ == "__main__":
    main()
