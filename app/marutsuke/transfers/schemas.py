from typing import Annotated

from pydantic import Field, Json

from marutsuke.exams.schemas import BatchOptions
from marutsuke.fields import Body, Line, Prose, Reply

Position = Annotated[int, Field(ge=0, le=20_000)]


class ColumnsIn(Body):
    """Positions of columns, from 0."""

    ids: tuple[Position, ...] = Field(description="Joined with “-”. Empty for row numbers.")
    answer: Position
    name: Position | None = None
    scores: dict[Line, Position] = Field(default_factory=dict)
    outside: tuple[Position, ...] = ()
    only: tuple[Position, str] | None = Field(
        None, description="Read only the rows that have this value in this column."
    )


class UploadOptions(BatchOptions):
    confirm_scores: bool = Field(False, description="The file's scores are real grades.")
    columns: Json[ColumnsIn] | None = None
    encoding: Line | None = None
    sheet: Prose | None = None
    header_row: int | None = Field(None, ge=0)


class Preview(Reply):
    headers: list[str]
    rows: list[list[str]]
    encoding: str | None
    encodings: list[str]
    sheet: str | None
    sheets: list[str]
    header_row: int
    columns: ColumnsIn
    questions: dict[str, ColumnsIn]
    scores: dict[str, list[tuple[str, int]]] = Field(description="How often each score occurs.")
    answers: int
    distinct: int
    blank: int
    problem: str | None
