"""An exam's gradebook as a table for people: a row for each student."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy.orm import Session

from marutsuke.exams import progress
from marutsuke.exams.gradebook import Mark, StudentRow, exam_gradebook
from marutsuke.exams.models import Exam
from marutsuke.questions.rubrics import RubricItem, StoredRubric
from marutsuke.sheets.export import Value
from marutsuke.transfers.remarks import remarks
from marutsuke.web.language import Translate


def exam_table(session: Session, exam: Exam, _: Translate) -> tuple[list[str], list[list[Value]]]:
    book = exam_gradebook(session, exam)
    aspects = list(dict.fromkeys(aspect for rubric in book.rubrics for aspect in rubric.aspects))
    assurances = {progress.status(session, batch).assurance for batch in book.batches}
    assurance = _("estimated") if "estimated" in assurances else _("certified")
    headers = [_("ID"), _("Name")]
    for batch, rubric in zip(book.batches, book.rubrics, strict=True):
        title = batch.question.title
        headers += [*(f"{title}: {item.name}" for item in _shown_items(rubric)), title]
    headers += [*aspects, _("Total"), *([_("Pass mark reached")] if exam.cut_scores else [])]
    headers += [_("Assurance"), _("Comment")]

    def row(student: StudentRow) -> Iterator[Value]:
        yield from (student.external_id, student.name)
        for mark, rubric in zip(student.marks, book.rubrics, strict=True):
            yield from ((mark.scores or {}).get(item.key) for item in _shown_items(rubric))
            yield _total(mark, _)
        subtotals = _subtotals(student)
        yield from (subtotals.get(aspect) for aspect in aspects)
        yield student.total
        if exam.cut_scores:
            yield exam.reached(student.total)
        yield None if None in assurances else assurance
        yield "\n".join(remarks(book, student, _))

    return headers, [list(row(student)) for student in book.students]


def _shown_items(rubric: StoredRubric) -> tuple[RubricItem, ...]:
    """A lone item would only repeat its question's total."""
    return rubric.items if len(rubric.items) > 1 else ()


def _total(mark: Mark, _: Translate) -> Value:
    if mark.standing == "absent":
        return _("absent")
    return _("withdrawn") if mark.standing == "withdrawn" else mark.total


def _subtotals(student: StudentRow) -> dict[str, float]:
    """Like the total, they wait until every answer has its score."""
    sums: defaultdict[str, float] = defaultdict(float)
    for mark in student.marks if student.total is not None else ():
        for aspect, points in mark.subtotals.items():
            sums[aspect] += points
    return sums
