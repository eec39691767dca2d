from datetime import datetime
from typing import Annotated

from pydantic import Field

from marutsuke.exams.gradebook import Standing
from marutsuke.exams.schemas import Assurance, BatchOut, Source, State
from marutsuke.fields import Body, Name, Reply

MOST_CUT_SCORES = 12

CutScores = Annotated[list[Annotated[float, Field(gt=0)]], Field(max_length=MOST_CUT_SCORES)]


class ExamChange(Body):
    title: Name | None = None
    cut_scores: CutScores | None = Field(
        None, description="Pass marks, in points. A total that equals one has reached it."
    )


class ExamOut(Reply):
    id: int
    course_id: int
    title: str
    state: State = Field(description="That of the batch that is furthest behind.")
    assurance: Assurance | None
    max_points: float
    cut_scores: list[float]
    borderline: int | None = Field(
        description="Students whose answers are being graded because they are near a pass mark. "
        "Null before that stage and after it."
    )
    batches: list[BatchOut]
    created_at: datetime
    released_at: datetime | None

    @property
    def next_to_mark(self) -> BatchOut | None:
        return next((batch for batch in self.batches if not batch.assurance), None)


class MarkOut(Reply):
    standing: Standing = Field(description="Only `scored` and `blank` have points.")
    answer_id: int | None
    total: float | None
    scores: dict[str, float] | None
    subtotals: dict[str, float] = Field(description="Points by aspect.")
    source: Source | None
    comment: str


class StudentOut(Reply):
    external_id: str
    name: str | None
    marks: list[MarkOut] = Field(description="In the order of the exam's batches.")
    total: float | None = Field(description="Null while an answer is open, or if none was given.")
    reached: float | None = Field(description="The highest pass mark that the total reaches.")
