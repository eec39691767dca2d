"""What a teacher can say about a file."""

from typing import Annotated, Literal

from pydantic import Field, Json

from marutsuke.exams.schemas import BatchOptions
from marutsuke.fields import Body, Id, Line, Prose
from marutsuke.questions.schemas import Language, Points
from marutsuke.sheets.columns import Columns
from marutsuke.sheets.formats import FormatName
from marutsuke.sheets.questions import MAX_QUESTIONS

Position = Annotated[int, Field(ge=0, le=20_000)]
FullMarks = Annotated[Points, Field(gt=0)]


class ColumnsIn(Body):
    """Positions of columns, from 0."""

    ids: tuple[Position, ...] = Field(
        max_length=10, description="Joined with “-”. Empty for row numbers."
    )
    answer: Position
    name: Position | None = None
    scores: dict[Line, Position] = Field(default_factory=dict)
    outside: tuple[Position, ...] = ()
    only: tuple[Position, Prose] | None = Field(
        None, description="Read only the rows that have this value in this column."
    )
    also: tuple[tuple[Position, Position], ...] = Field(
        (),
        max_length=MAX_QUESTIONS,
        description="Where else a random question is: a column with that value, and its answers.",
    )

    @classmethod
    def of(cls, columns: Columns) -> "ColumnsIn":
        return cls.model_construct(**vars(columns))

    def plain(self) -> Columns:
        return Columns(**vars(self))


class ReadingOptions(Body):
    """What is left out is worked out, or else asked for."""

    encoding: Line | None = None
    sheet: Prose | None = Field(None, description="Of a workbook, or the name of a file in a zip.")
    header_row: int | None = Field(None, ge=0)
    format: FormatName | None = None
    attempts: Literal["first", "last"] | None = Field(
        None, description="Which of a student's rows counts. In an LMS's export, the last."
    )
    skip_rows: Json[frozenset[int]] | None = Field(None, description="Row numbers to leave out.")
    keep_rows: Json[frozenset[int]] | None = Field(
        None, description="Attempts or footers that count, although the rules would leave them out."
    )


class FileOptions(BatchOptions, ReadingOptions):
    confirm_scores: bool = Field(False, description="The file's scores are real grades.")
    near_ids: Literal["same", "different"] | None = Field(
        None, description="Whether 429 is the student who is here as 0429, or under another name."
    )


class UploadOptions(FileOptions):
    columns: Json[ColumnsIn] | None = None


class QuestionChoice(Body):
    """One of a file's questions, and where its answers go."""

    columns: ColumnsIn | None = Field(
        None, description="By default those of the file's question at this place in the list."
    )
    skip: bool = False
    question_id: Id | None = Field(None, description="An existing question. Else one is made.")
    title: Line = ""
    max_points: FullMarks | None = Field(None, description="What ○ is worth.")
    partial_points: Points | None = Field(
        None, description="What △ is worth: by default half. With 0 there is no △."
    )
    every_point: bool = Field(False, description="A level for each whole point, not ○ △ ×.")


class ExamOptions(FileOptions):
    questions: Json[Annotated[list[QuestionChoice], Field(max_length=MAX_QUESTIONS)]] | None = None
    max_points: FullMarks | Json[list[FullMarks]] | None = Field(
        None, description="One number for every question, or a list such as [5, 4, 10]."
    )
    language: Language | None = Field(None, description="By default told from the answers' script.")
