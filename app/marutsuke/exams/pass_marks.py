"""Sending the model-scored answers of students near a pass mark to people.

It begins only when every answer of the exam has a score, so that no audit is under way. Any batch's
plan job may then run the check, and each batch's own plan turns its share into tasks.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy.orm import Session

from marutsuke.engine.pass_marks import Sitting, next_to_grade, scale_of, variance_of
from marutsuke.exams import tallies
from marutsuke.exams.ledger import Ledger, load_ledger
from marutsuke.exams.models import Batch, Borderline, Exam, PassCheck, Tally
from marutsuke.exams.results import Scoresheet
from marutsuke.exams.service import batches_in, lock_exam
from marutsuke.jobs import service as jobs

_MOST_AT_ONCE = 1000  # For each batch. The next check asks for the rest.


def find_borderline(ledgers: Sequence[Ledger], cuts: Sequence[float]) -> Borderline | None:
    """None while any answer of the exam is open."""
    students = dict.fromkeys(a.external_id for ledger in ledgers for a in ledger.answers)
    row_of = {student: row for row, student in enumerate(students)}
    points, variance = np.zeros((2, len(students), len(ledgers)))
    unit_ids = np.zeros(points.shape, int)
    for column, ledger in enumerate(ledgers):
        sheet, variances = Scoresheet(ledger), _variances(ledger)
        for answer in ledger.answers:
            score, cell = sheet.score(answer), (row_of[answer.external_id], column)
            if score.source is None:
                return None
            points[cell] = score.total or 0.0
            if score.source == "model" and answer.unit_id in variances:
                variance[cell], unit_ids[cell] = variances[answer.unit_id], answer.unit_id
    scales = [scale_of(ledger.rubric.engine) for ledger in ledgers]
    rows, columns = next_to_grade(Sitting(scales, points, variance), cuts)
    units = {
        ledger.batch.id: list(dict.fromkeys(unit_ids[rows[columns == column], column].tolist()))
        for column, ledger in enumerate(ledgers)
    }
    return Borderline(len(rows), {key: ids[:_MOST_AT_ONCE] for key, ids in units.items() if ids})


def check(session: Session, batch: Batch) -> None:
    """Bring the exam's list up to date, if it is due. Call it with no question locked."""
    exam = batch.exam
    batches = batches_in(session, exam.id)
    if not _is_due(session, exam, batches):
        return
    basis = _basis(session, exam, batches)
    ledgers = [load_ledger(session, each) for each in batches]
    found = find_borderline(ledgers, basis.cut_scores) or Borderline()
    for each in lock_exam(session, exam.id):
        # When nobody is left every batch is done, which its plan tells the webhooks.
        if found.units.get(each.id, []) != units_to_grade(each) or not found.students:
            jobs.request_plan(session, each.question_id, each.id)
    exam.pass_check = replace(basis, borderline=found)


def follow_up(session: Session, batch: Batch, before: Tally | None) -> None:
    """After a plan, ask for another if the check has become due."""
    exam = batch.exam
    if not exam.cut_scores or not _is_finished(batch.tally):
        return
    # Two batches that finish at once each see the other as unfinished, so both look again.
    if not _is_finished(before) or _is_due(session, exam, batches_in(session, exam.id)):
        jobs.request_plan(session, batch.question_id, batch.id)


def look_again(session: Session, batches: Sequence[Batch]) -> None:
    """The exam itself has changed. The caller holds the locks of all its batches."""
    for batch in batches:
        if not batch.released:
            jobs.request_plan(session, batch.question_id, batch.id)


def units_to_grade(batch: Batch) -> list[int]:
    exam = batch.exam
    if not (exam.cut_scores and exam.pass_check):
        return []
    return exam.pass_check.borderline.units.get(batch.id, [])


def waiting_in(session: Session, batch: Batch, tally: Tally) -> int | None:
    """How many of its answers are to be graded. None if the pass marks do not hold it up."""
    exam = batch.exam
    if batch.released or tally.open or not (exam.cut_scores and tally.counts.get("model")):
        return None
    batches = batches_in(session, exam.id)
    if any(tallies.latest(session, each).open for each in batches if each is not batch):
        return None
    count = len(units_to_grade(batch))
    return count if count or not _is_current(session, exam, batches) else None


def _variances(ledger: Ledger) -> dict[int | None, float]:
    """By unit: the doubt in its score, over the parts that the model decided."""
    variances: dict[int | None, float] = {}
    for each in () if ledger.batch.released else ledger.accepted:
        frozen, standing = each.frozen, ~each.part.judged(each.graded)
        expected = variance_of(frozen, each.part)[standing].tolist()
        for unit_id, variance in zip(frozen.units[standing].tolist(), expected, strict=True):
            variances[unit_id] = variances.get(unit_id, 0.0) + variance
    return variances


def _is_finished(tally: Tally | None) -> bool:
    return tally is not None and not tally.open


def _is_due(session: Session, exam: Exam, batches: Sequence[Batch]) -> bool:
    return (
        bool(exam.cut_scores)
        and all(_is_finished(batch.tally) for batch in batches)
        and not all(batch.released for batch in batches)
        and not _is_current(session, exam, batches)
    )


def _is_current(session: Session, exam: Exam, batches: Sequence[Batch]) -> bool:
    return exam.pass_check == _basis(session, exam, batches)


def _basis(session: Session, exam: Exam, batches: Sequence[Batch]) -> PassCheck:
    return PassCheck(
        exam.cut_scores, {each.id: tallies.stamp_of(session, each) for each in batches}
    )
