"""One student's answers across exams. A student is known by the same id throughout a course."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pydantic import Field
from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from marutsuke.exams.gradebook import ExamGradebook, Mark, Standing, gradebook_for
from marutsuke.exams.models import Answer, Batch, Exam
from marutsuke.exams.schemas import Source
from marutsuke.exams.service import batches_in
from marutsuke.fields import Reply
from marutsuke.questions.rubrics import StoredRubric
from marutsuke.questions.text_rules import TextRule
from marutsuke.results.models import Appeal, AppealStatus
from marutsuke.results.schemas import Student
from marutsuke.results.search import contains

MOST_FOUND = 50


class AppealLine(Reply):
    id: int
    status: AppealStatus
    reply: str


class Answered(Reply):
    batch_id: int
    question_title: str
    language: str
    max_points: float
    answer_id: int | None = Field(description="Null if the batch has no such student.")
    text: str | None
    standing: Standing
    total: float | None
    scores: dict[str, float] | None
    source: Source | None
    broken_rules: list[TextRule]
    comment: str
    appeals: list[AppealLine]


class Paper(Student):
    """One student's part in one exam."""

    exam_id: int
    exam_title: str
    released: bool
    total: float | None = Field(description="Null while an answer is open, or if all are absent.")
    max_points: float
    subtotals: dict[str, float]
    answers: list[Answered]


def find_students(session: Session, course_id: int, words: str) -> list[Student]:
    """The first few whose id or name holds the words, and one whose id they are before all."""
    batches = select(Batch.id).join(Exam).filter_by(course_id=course_id)
    query = (
        select(Answer.external_id, func.max(Answer.name).label("name"))
        .where(Answer.batch_id.in_(batches))
        .where(contains(session, words, Answer.external_id, Answer.name))
        .group_by(Answer.external_id)
        .order_by(Answer.external_id != words, Answer.external_id)
    )
    return list(map(Student.model_validate, session.execute(query.limit(MOST_FOUND))))


def papers_in_course(session: Session, course_id: int, student: str) -> list[Paper]:
    """Newest exam first."""
    took_part = exists().where(Answer.batch_id == Batch.id, Answer.external_id == student)
    exams = select(Exam).filter_by(course_id=course_id).join(Batch).where(took_part)
    return [
        paper
        for exam in session.scalars(exams.order_by(Exam.id.desc())).unique().all()
        for paper in papers_of(
            session, gradebook_for(session, batches_in(session, exam.id), [student])
        )
    ]


def papers_of(session: Session, book: ExamGradebook) -> list[Paper]:
    """For those of the gradebook's students who are in the exam."""
    answer_ids = [mark.answer_id for row in book.students for mark in row.marks if mark.answer_id]
    written = select(Answer.id, Answer.text).where(Answer.id.in_(answer_ids))
    texts: dict[int | None, str | None] = dict(session.execute(written).all())
    appeals: defaultdict[int | None, list[Appeal]] = defaultdict(list)
    lodged = select(Appeal).where(Appeal.answer_id.in_(answer_ids)).order_by(Appeal.id)
    for appeal in session.scalars(lodged):
        appeals[appeal.answer_id].append(appeal)

    def answered(batch: Batch, rubric: StoredRubric, mark: Mark) -> Answered:
        return Answered(
            **{name: getattr(mark, name) for name in Mark.__slots__},
            batch_id=batch.id,
            question_title=batch.question.title,
            language=batch.question.language,
            max_points=rubric.max_points,
            text=texts.get(mark.answer_id),
            appeals=appeals[mark.answer_id],
        )

    return [
        Paper(
            external_id=row.external_id,
            name=row.name,
            exam_id=book.batches[0].exam_id,
            exam_title=book.batches[0].exam.title,
            released=all(batch.released for batch in book.batches),
            total=row.total,
            max_points=book.max_points,
            subtotals={} if row.total is None else add_up(mark.subtotals for mark in row.marks),
            answers=list(map(answered, book.batches, book.rubrics, row.marks)),
        )
        for row in book.students
        if any(mark.answer_id for mark in row.marks)
    ]


def add_up(by_aspect: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """An aspect is the same one in every question that names it."""
    sums: dict[str, float] = {}
    for points in by_aspect:
        sums |= {aspect: round(sums.get(aspect, 0) + each, 9) for aspect, each in points.items()}
    return sums
