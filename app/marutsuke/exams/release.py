"""Releasing an exam or one of its batches, taking that back, and deleting them."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from marutsuke.calibration.models import Prediction
from marutsuke.db import now
from marutsuke.errors import ConflictError
from marutsuke.exams import pass_marks, tallies
from marutsuke.exams.batches import unreleased_batches
from marutsuke.exams.ledger import Ledger, load_ledger
from marutsuke.exams.models import Answer, Batch, Exam, Tally, Unit
from marutsuke.exams.service import lock_exam
from marutsuke.jobs import service as jobs
from marutsuke.questions.models import lock_question
from marutsuke.review import tasks
from marutsuke.review.gradebook import last_grade_id
from marutsuke.review.models import CheckAnswer, Grade, Task


def release_exam(session: Session, exam: Exam) -> None:
    batches = lock_exam(session, exam.id)
    _release(session, exam, batches, batches)


def release(session: Session, batch: Batch) -> None:
    """Release one batch ahead of the rest of its exam."""
    _release(session, batch.exam, lock_exam(session, batch.exam_id), [batch])


def reopen_exam(session: Session, exam: Exam) -> None:
    for batch in lock_exam(session, exam.id):
        reopen(session, batch)


def reopen(session: Session, batch: Batch) -> None:
    lock_question(session, batch.question_id)
    if not batch.released:
        return
    batch.released_rubric = batch.released_through = batch.released_at = None
    batch.revised_at = now()
    jobs.request_plan(session, batch.question_id, batch.id)


def delete_batch(session: Session, batch: Batch) -> None:
    """Remove a batch, its answers, and those of its grades that no other mark rests on."""
    question_id = batch.question_id
    rest = [each for each in lock_exam(session, batch.exam_id) if each is not batch]
    if batch.released:
        raise ConflictError("A released batch cannot be deleted. Reopen it first.")
    others = select(Answer.unit_id).join(Batch).where(Batch.id != batch.id, Batch.era == batch.era)
    session.execute(
        update(Grade)
        .filter_by(batch_id=batch.id, shared=True)
        .where(Grade.unit_id.in_(others.where(Batch.question_id == question_id)))
        .values(batch_id=None, answer_id=None)
    )
    session.execute(delete(Batch).filter_by(id=batch.id))
    if not rest:
        session.execute(delete(Exam).filter_by(id=batch.exam_id))
    pass_marks.look_again(session, rest)
    session.execute(
        delete(Unit).where(
            Unit.question_id == question_id,
            ~exists().where(Answer.unit_id == Unit.id),
            ~exists().where(Grade.unit_id == Unit.id),
            ~exists().where(CheckAnswer.unit_id == Unit.id),
            # Another batch's answer may have been replaced or erased since these were made.
            ~exists().where(Task.unit_id == Unit.id),
            ~exists().where(Prediction.unit_id == Unit.id),
        )
    )
    batch.question.generation += 1  # Its models learnt from grades that are gone.
    for other in unreleased_batches(session, question_id):
        jobs.request_plan(session, question_id, other.id)


def delete_exam(session: Session, exam: Exam) -> None:
    for batch in lock_exam(session, exam.id):
        delete_batch(session, batch)


def _release(
    session: Session, exam: Exam, batches: Sequence[Batch], chosen: Sequence[Batch]
) -> None:
    """This trusts no stored figure: it reads the ledgers, under the locks."""
    ledgers = {batch.id: load_ledger(session, batch) for batch in chosen if not batch.released}
    counted = [(ledger, _finished_tally(session, ledger)) for ledger in ledgers.values()]
    if exam.cut_scores and any(tally.counts.get("model") for _, tally in counted):
        whole = [ledgers.get(batch.id) or load_ledger(session, batch) for batch in batches]
        borderline = pass_marks.find_borderline(whole, exam.cut_scores)
        if borderline is None:
            raise ConflictError("This exam has a pass mark, so finish its other questions first.")
        if borderline.students:
            raise ConflictError(
                "Students near a pass mark still have answers for people to mark: {count}.",
                count=borderline.students,
            )
    for ledger, tally in counted:
        _make_final(session, ledger.batch, tally)
    pass_marks.look_again(session, batches)


def _finished_tally(session: Session, ledger: Ledger) -> Tally:
    batch = ledger.batch
    tally = tallies.tally_of(ledger, tallies.stamp_of(session, batch))
    if tally.open or tasks.has_open(session, batch):
        raise ConflictError(
            "“{title}” cannot be released until its grading is finished.",
            title=batch.question.title,
        )
    return tally


def _make_final(session: Session, batch: Batch, tally: Tally) -> None:
    """Every release ends here. Later rubrics and other batches' grades no longer change it."""
    batch.policy = replace(batch.policy, collecting=False)
    batch.released_rubric = batch.question.rubric_version
    batch.released_through = last_grade_id(session, batch.question_id)
    batch.released_at = batch.revised_at = now()
    batch.tally = replace(tally, stamp=tallies.stamp_of(session, batch))
    jobs.request_plan(session, batch.question_id, batch.id)  # It tells the webhooks.
