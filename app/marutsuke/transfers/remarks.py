"""What the comment column of an export says about a student's marks."""

from marutsuke.exams.gradebook import ExamGradebook, StudentRow
from marutsuke.web.language import Translate


def remarks(book: ExamGradebook, student: StudentRow, _: Translate) -> list[str]:
    """The markers' comments, and then which scores came from the model."""
    titled = list(zip((batch.question.title for batch in book.batches), student.marks, strict=True))
    several = len(titled) > 1
    lines = [
        f"{title}: {mark.comment}" if several else mark.comment
        for title, mark in titled
        if mark.comment
    ]
    if by_model := [title for title, mark in titled if mark.source == "model"]:
        note = _("Scored by the model: {questions}") if several else _("Scored by the model.")
        lines.append(note.format(questions=", ".join(by_model)))
    return lines
