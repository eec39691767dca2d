"""The CPU time that it takes to read and score a batch, whole and in part.

python -m benchmarks.ledger_speed

The batches are synthetic, on SQLite. Every answer is different, and the rubric has three text
rules. 30% come graded; the rest are frozen with made-up predictions, and 1,000 are audited.
"""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from sqlalchemy import delete

from marutsuke.accounts.models import User
from marutsuke.calibration.freezes import add_freeze, basis_of
from marutsuke.calibration.models import Freeze, ModelVersion
from marutsuke.engine.audit import Audit
from marutsuke.engine.snapshot import Frozen
from marutsuke.exams import tallies
from marutsuke.exams.ledger import load_ledger, scores_stand
from marutsuke.exams.models import Batch
from marutsuke.exams.results import results_for, results_of
from marutsuke.review import grades
from marutsuke.review.models import Task
from marutsuke.settings import Settings
from tests.support.site import Site

SIZES = (25_000, 100_000)
QUESTION = {
    "items": [
        {"key": "A", "max_points": 2},
        {"key": "B", "max_points": 2, "requires": ["A"]},
        {"key": "C", "deduction": 1},
    ],
    "rules": [
        {"kind": "max_length", "length": 50, "penalty": "zero"},
        {"kind": "ending", "endings": ["から"], "penalty": 1},
        {"kind": "full_stop", "penalty": 1},
    ],
}


def upload(teacher, size):
    scores = {"A": 2, "B": 1, "C": 0}
    answers = [
        {
            "external_id": str(n),
            "text": f"気温が下がると水蒸気が冷やされて、{n}個の水滴に変わるから。",
        }
        | ({"scores": scores} if n % 10 < 3 else {})
        for n in range(size)
    ]
    return teacher.upload(teacher.question(**QUESTION), answers)


def audit(session, batch, grader):
    ledger = load_ledger(session, batch)
    rubric, last_id = ledger.rubric, ledger.gradebook.last_id
    units = np.array(sorted(ledger.unit_sizes.keys() - ledger.gradebook.units.keys()))
    levels, ones = np.tile([2, 1, 0], (len(units), 1)), np.ones(len(units), int)
    begun = Audit.begin(ledger.size, 0.05, rubric.engine.total.worst_loss(levels), ones / 100)
    drawn = begun.draw(1000, np.random.default_rng(0))
    learnt = {"grades": 0, "last_grade_id": last_id, "dev_answers": 0, "predictions_file": "none"}
    names = {"question_id": batch.question_id, "generation": 1, "rubric_version": 1}
    model = ModelVersion(**names, **learnt, scorer=batch.question.scorer)
    session.add(model)
    session.flush()
    freeze = Freeze(batch_id=batch.id, basis=basis_of(batch, rubric), part="", model_id=model.id)
    freeze.last_grade_id, freeze.target = last_id, 0.1
    frozen = Frozen(0.9, np.arange(len(units)), ones, levels, ones * 0.99, 0.1, drawn)
    add_freeze(session, freeze, rubric, frozen, units)
    session.execute(delete(Task))
    agreed = rubric.decisions([2, 1, 0])
    given = [grades.NewGrade(unit, None, agreed) for unit in units[drawn.draws].tolist()]
    grades.record(session, grader, batch, "audit", given)
    batch.tally = tallies.recount(session, batch)


def measure(site, size):
    teacher = site.person("teacher")
    batch_id = upload(teacher, size)
    with site.database.transaction() as session:
        audit(session, session.get(Batch, batch_id), session.get(User, teacher.id))

    def milliseconds(call, repeats):
        times = []
        for _ in range(repeats):
            with site.database.transaction() as session:
                started = time.process_time()
                assert call(session, session.get(Batch, batch_id))
                times.append(1000 * (time.process_time() - started))
        return statistics.median(times)

    def certificate_page(_, batch):
        page = site.http.get(f"/batches/{batch.id}/certificate", headers=teacher.headers)
        return "confidence" in page.raise_for_status().text

    def preview(_, batch):
        return teacher.post(f"/questions/{batch.question_id}/preview", cap=2)["batches"]

    calls = {
        "One answer, first time": (lambda s, b: results_for(s, b, answer_ids=[9]), 1),
        "One answer": (lambda s, b: results_for(s, b, answer_ids=[9]), 5),
        "A page of 100": (lambda s, b: results_for(s, b, answer_ids=range(100, 200)), 5),
        "of which the audit's proof": (scores_stand, 5),
        "The certificate page": (certificate_page, 5),
        "The preview of a rubric edit": (preview, 1),
        "The whole ledger": (load_ledger, 3),
        "The whole ledger, scored": (lambda s, b: results_of(load_ledger(s, b)), 3),
    }
    return {name: milliseconds(*call) for name, call in calls.items()}


def main():
    columns = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            site = Site(Settings(data_dir=Path(folder), database_url=None, encoder="none"))
            columns.append(measure(site, size))
            site.database.engine.dispose()
    print(f"| CPU ms | {' | '.join(f'{size:,} answers' for size in SIZES)} |")
    print("|---" * (len(SIZES) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:.0f}' for column in columns)} |")


if __name__ == "__main__":
    main()
