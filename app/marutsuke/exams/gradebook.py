"""An exam's marks: a row for each student, who is known by the same id in every batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.exams.ledger import AnswerRow, Ledger, load_ledger
from marutsuke.exams.models import Answer, Batch, Exam
from marutsuke.exams.results import Result, Scoresheet
from marutsuke.exams.schemas import Source
from marutsuke.exams.service import batches_in
from marutsuke.questions.rubrics import StoredRubric

Standing = Literal["scored", "blank", "open", "absent", "withdrawn"]


@dataclass(frozen=True, slots=True)
class Mark:
    """One student on one question. Only `scored` and `blank` have points."""

    standing: Standing
    answer_id: int | None = None
    """None if the batch has no row for the student, who then counts as absent."""
    total: float | None = None
    scores: dict[str, float] | None = None
    source: Source | None = None
    comment: str = ""


@dataclass(frozen=True, slots=True)
class StudentRow:
    external_id: str
    name: str | None
    marks: list[Mark]
    """One for each of the exam's batches."""

    @property
    def total(self) -> float | None:
        """None while an answer is open, and for a student who took no part."""
        totals = [mark.total for mark in self.marks if mark.total is not None]
        if not totals or any(mark.standing == "open" for mark in self.marks):
            return None
        return round(sum(totals), 9)


@dataclass(frozen=True)
class ExamGradebook:
    batches: Sequence[Batch]
    rubrics: Sequence[StoredRubric]
    students: Sequence[StudentRow]

    @property
    def max_points(self) -> float:
        return sum(rubric.max_points for rubric in self.rubrics)


_NO_ROW = Mark("absent")


def exam_gradebook(session: Session, exam: Exam) -> ExamGradebook:
    """Every student, in the order of the upload."""
    batches = batches_in(session, exam.id)
    ledgers = [load_ledger(session, batch) for batch in batches]
    columns = [_marks(ledger) for ledger in ledgers]
    named = select(Answer.external_id, Answer.name).where(Answer.name.is_not(None))
    names = dict(session.execute(named.join(Batch).filter_by(exam_id=exam.id)).all())
    students = [
        StudentRow(student, names.get(student), [marks.get(student, _NO_ROW) for marks in columns])
        for student in dict.fromkeys(student for marks in columns for student in marks)
    ]
    return ExamGradebook(batches, [ledger.rubric for ledger in ledgers], students)


def _marks(ledger: Ledger) -> dict[str, Mark]:
    sheet = Scoresheet(ledger)
    return {answer.external_id: _mark(answer, sheet.result(answer)) for answer in ledger.answers}


def _mark(answer: AnswerRow, result: Result) -> Mark:
    standing: Standing = "scored"
    if result.status in ("absent", "withdrawn"):
        standing = result.status
    elif result.total is None:
        standing = "open"
    elif answer.unit_id is None and result.source == "rule":
        standing = "blank"
    return Mark(standing, answer.id, result.total, result.scores, result.source, result.comment)
