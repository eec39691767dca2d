"""Deciding where each of a file's questions goes: to a new question, or to one that exists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy.orm import Session

from marutsuke.db import not_found
from marutsuke.errors import InputError
from marutsuke.exams.models import Batch
from marutsuke.questions.models import Question, rubric_of
from marutsuke.sheets.headers import fold, subject_of
from marutsuke.sheets.questions import SheetQuestion
from marutsuke.transfers.quick_rubric import ITEM_KEY
from marutsuke.transfers.schemas import ColumnsIn, ExamOptions, QuestionChoice
from marutsuke.transfers.storing import labels_of
from marutsuke.transfers.uploads import OpenFile, titles_of


@dataclass(frozen=True)
class Match:
    found: SheetQuestion
    choice: QuestionChoice
    """With everything that the file says filled in."""
    question: Question | None
    batch: Batch | None


def match_questions(
    session: Session,
    file: OpenFile,
    options: ExamOptions,
    questions: Sequence[Question],
    batches: Sequence[Batch],
) -> list[Match]:
    """`questions` are the course's, and `batches` those of the exam if it exists."""
    by_id = {question.id: question for question in questions}
    asked = {batch.question_id: batch for batch in batches}
    choices = options.questions or _default_choices(session, file, batches)
    if len(choices) != len(file.questions) and not all(choice.columns for choice in choices):
        raise InputError(
            "The file holds {count} questions. List them all, or give each one's columns.",
            count=len(file.questions),
        )
    full_marks = _full_marks(options, len(choices))
    matches = []
    for index, choice in enumerate(choices):
        question = by_id.get(choice.question_id or 0)
        if choice.question_id and not question:
            raise not_found()
        found = (
            file.question_at(choice.columns.plain()) if choice.columns else file.questions[index]
        )
        if not (choice.columns and "scores" in choice.columns.model_fields_set):
            titles = titles_of(rubric_of(session, question)) if question else {ITEM_KEY: ""}
            found = replace(found, columns=file.with_scores(found.columns, titles))
        filled = {
            "columns": ColumnsIn.of(found.columns),
            "title": choice.title or found.title,
            "max_points": choice.max_points or full_marks[index] or found.max_points,
        }
        batch = asked.get(question.id) if question else None
        matches.append(Match(found, choice.model_copy(update=filled), question, batch))
    return matches


def likely_question(found: SheetQuestion, questions: Sequence[Question]) -> Question | None:
    """A suggestion only: this term's 問1 is seldom last term's, yet would inherit its grades."""
    wanted = fold(found.prompt or found.title) or None
    newest_first = reversed(questions)
    return next((it for it in newest_first if wanted in (fold(it.prompt), fold(it.title))), None)


def _full_marks(options: ExamOptions, count: int) -> Sequence[float | None]:
    if not isinstance(options.max_points, list):
        return [options.max_points] * count
    if len(options.max_points) != count:
        raise InputError(
            "The file holds {count} questions, but {given} full marks are given.",
            count=count,
            given=len(options.max_points),
        )
    return options.max_points


def _default_choices(
    session: Session, file: OpenFile, batches: Sequence[Batch]
) -> list[QuestionChoice]:
    """A new exam takes every question. One that exists takes those that it had before."""
    if not batches:
        return [QuestionChoice() for _ in file.questions]
    labels = labels_of(session, batches)
    found = [labels.get(question.label) for question in file.questions]
    # A lone column called just "answer" is the only question. 問2 is no correction of 問1.
    if len(found) == len(batches) == 1 and not subject_of(file.questions[0].label):
        found = [batches[0]]
    return [QuestionChoice(question_id=it and it.question_id, skip=it is None) for it in found]
