"""Renaming an exam, and setting its pass marks."""

from sqlalchemy.orm import Session

from marutsuke.errors import ConflictError, InputError
from marutsuke.exams import pass_marks
from marutsuke.exams.exam_schemas import ExamChange
from marutsuke.exams.models import Exam
from marutsuke.exams.service import lock_exam
from marutsuke.questions.models import rubric_of


def change_exam(session: Session, exam: Exam, change: ExamChange) -> None:
    batches = lock_exam(session, exam.id)
    exam.title = change.title or exam.title
    cuts = exam.cut_scores if change.cut_scores is None else sorted(set(change.cut_scores))
    if cuts == exam.cut_scores:
        return
    if any(batch.released for batch in batches):
        raise ConflictError("This exam has been released. Reopen it to change it.")
    maximum = round(sum(rubric_of(session, batch.question).max_points for batch in batches), 9)
    if cuts and cuts[-1] > maximum:
        raise InputError(
            "A pass mark of {cut} is out of reach: the exam is out of {maximum} points.",
            cut=f"{cuts[-1]:g}",
            maximum=f"{maximum:g}",
        )
    exam.cut_scores, exam.pass_check = cuts, None
    pass_marks.look_again(session, batches)
