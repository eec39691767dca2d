"""What is said back about a file, before it is stored and after."""

from typing import Literal

from pydantic import Field

from marutsuke.exams.schemas import BatchOut
from marutsuke.fields import Reply
from marutsuke.sheets.formats import FormatName
from marutsuke.sheets.grid import Reason
from marutsuke.transfers.schemas import ColumnsIn, QuestionChoice


class LeftOutRow(Reply):
    row: int
    reason: Reason
    kept: int | None = Field(description="For an attempt, the row that counts instead.")
    text: str = Field(description="How the row starts.")


class Change(Reply):
    external_id: str
    before: str | None
    after: str | None


class DifferenceOut(Reply):
    added: int
    changed: int
    unchanged: int
    missing: int = Field(
        description="Students who are in the batch and not in the file. They stay."
    )
    added_ids: list[str] = Field(description="The first hundred.")
    changes: list[Change] = Field(description="The first hundred.")


class Figures(Reply):
    """One question's answers in a file."""

    answers: int = 0
    distinct: int = 0
    blank: int = 0
    absent: int = 0
    scores: dict[str, list[tuple[str, int]]] = Field(
        default_factory=dict, description="How often each score occurs."
    )
    difference: DifferenceOut | None = None


class FileReading(Reply):
    format: FormatName
    headers: list[str]
    rows: list[list[str]]
    encoding: str | None
    encodings: list[str]
    sheet: str | None
    sheets: list[str]
    header_row: int
    left_out: list[LeftOutRow]
    problem: str | None = Field(description="Why the file cannot be stored as it is read now.")
    asks: Literal["sheet", "attempts", "near_ids"] | None = Field(
        description="The option that would settle the problem."
    )


class Preview(FileReading, Figures):
    columns: ColumnsIn
    questions: dict[str, ColumnsIn]


class QuestionPreview(Figures):
    choice: QuestionChoice = Field(description="Filled in, to be changed and sent back.")
    likely_question_id: int | None = Field(
        description="An existing question with the same text or title. It is used only if chosen."
    )


class ExamPreview(FileReading):
    questions: list[QuestionPreview]


class UploadedBatch(BatchOut):
    left_out: list[LeftOutRow]


class UpdatedBatch(UploadedBatch):
    difference: DifferenceOut


class StoredQuestion(Reply):
    id: int = Field(description="The batch's.")
    question_id: int
    title: str
    difference: DifferenceOut


class UploadedExam(Reply):
    id: int
    title: str
    batches: list[StoredQuestion]
    skipped: list[str] = Field(description="The file's questions that were not stored.")
    left_out: list[LeftOutRow]
