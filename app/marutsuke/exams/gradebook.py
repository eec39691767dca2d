"""An exam's marks: a row for each student, who is known by the same id in every batch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import Session, aliased

from marutsuke.errors import InputError
from marutsuke.exams import tallies
from marutsuke.exams.ledger import load_ledger
from marutsuke.exams.models import Answer, Batch, Exam
from marutsuke.exams.results import Result, results_for, results_of
from marutsuke.exams.schemas import Source
from marutsuke.exams.service import batches_in
from marutsuke.fields import LARGEST_ID
from marutsuke.questions.models import rubric_of
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.questions.text_rules import TextRule
from marutsuke.web.paging import Window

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
    subtotals: dict[str, float] = field(default_factory=dict)
    broken_rules: tuple[TextRule, ...] = ()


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
    return gradebook_of(session, batches_in(session, exam.id))


def gradebook_of(session: Session, batches: Sequence[Batch]) -> ExamGradebook:
    """Every student, in the order of the upload."""
    columns = [results_of(load_ledger(session, batch)) for batch in batches]
    students = dict.fromkeys(result.external_id for results in columns for result in results)
    return _assemble(session, batches, columns, students)


def gradebook_page(
    session: Session, exam: Exam, window: Window, search: str = ""
) -> tuple[ExamGradebook, str | None]:
    """In the upload's order, with the next cursor: an answer's id, which names nobody in a log."""
    batches = batches_in(session, exam.id)
    students = _next_students(session, batches, window, search)
    book = gradebook_for(session, batches, students[: window.limit])
    if len(students) <= window.limit:
        return book, None
    return book, str(next(mark.answer_id for mark in book.students[-1].marks if mark.answer_id))


def gradebook_for(
    session: Session, batches: Sequence[Batch], students: Sequence[str]
) -> ExamGradebook:
    on_page = Answer.external_id.in_(students)
    columns = [
        results_for(
            session,
            batch,
            answer_ids=session.scalars(
                select(Answer.id).filter_by(batch_id=batch.id).where(on_page)
            ).all(),
            stand=tallies.scores_stand(session, batch),
        )
        for batch in batches
    ]
    return _assemble(session, batches, columns, students, on_page)


def _next_students(
    session: Session, batches: Sequence[Batch], window: Window, search: str
) -> Sequence[str]:
    """One more than a page: the first batch's students, then those that each next batch adds."""
    batch_ids = [batch.id for batch in batches]
    last = session.get(Answer, min(int(window.cursor), LARGEST_ID)) if window.cursor else None
    if window.cursor and (last is None or last.batch_id not in batch_ids):
        raise InputError("This page no longer exists. Start again from the first one.")
    wanted = select(Answer.external_id).order_by(Answer.id)
    if search:
        wanted = wanted.where(
            Answer.external_id.icontains(search, autoescape=True)
            | Answer.name.icontains(search, autoescape=True)
        )
    students: list[str] = []
    same = aliased(Answer)
    for at in range(batch_ids.index(last.batch_id) if last else 0, len(batch_ids)):
        listed = exists().where(
            same.batch_id.in_(batch_ids[:at]), same.external_id == Answer.external_id
        )
        query = wanted.where(Answer.batch_id == batch_ids[at], ~listed)
        if last and last.batch_id == batch_ids[at]:
            query = query.where(Answer.id > last.id)
        students += session.scalars(query.limit(window.limit + 1 - len(students)))
        if len(students) > window.limit:
            break
    return students


def _assemble(
    session: Session,
    batches: Sequence[Batch],
    columns: Sequence[Sequence[Result]],
    students: Iterable[str],
    *only: ColumnElement[bool],
) -> ExamGradebook:
    named = select(Answer.external_id, Answer.name).where(Answer.name.is_not(None), *only)
    names = dict(session.execute(named.where(Answer.batch_id.in_([b.id for b in batches]))).all())
    marks = [{result.external_id: _mark(result) for result in results} for results in columns]
    return ExamGradebook(
        batches,
        [rubric_of(session, batch.question, batch.rubric_version) for batch in batches],
        [
            StudentRow(student, names.get(student), [each.get(student, _NO_ROW) for each in marks])
            for student in students
        ],
    )


def _mark(result: Result) -> Mark:
    standing: Standing = "scored"
    if result.status in ("absent", "withdrawn"):
        standing = result.status
    elif result.total is None:
        standing = "open"
    elif result.unit_id is None and result.source == "rule":
        standing = "blank"
    return Mark(
        standing,
        result.answer_id,
        result.total,
        result.scores,
        result.source,
        result.comment,
        result.subtotals,
        result.broken_rules,
    )
