from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, Json, StringConstraints

from marutsuke.engine.snapshot import ByHand, Workload
from marutsuke.fields import Body, Line, Name, Prose, Reply
from marutsuke.jobs.schemas import JobOut
from marutsuke.questions.schemas import PolicyOut, Target
from marutsuke.review.schemas import Scores
from marutsuke.sheets.table import MAX_ROWS

LONGEST_ANSWER = 20_000
MOST_OUTSIDE_SCORES = 20

State = Literal["preparing", "teaching", "reviewing", "auditing", "done", "released"]
Source = Literal["human", "duplicate", "rule", "model"]
Status = Literal["in_review", "provisional", "final", "absent", "withdrawn"]
Assurance = Literal["certified", "estimated"]

AnswerText = Annotated[Prose, StringConstraints(max_length=LONGEST_ANSWER)]
Position = Annotated[int, Field(ge=0, le=20_000)]


class AnswerIn(Body):
    external_id: Annotated[Prose, StringConstraints(min_length=1, max_length=200)]
    text: AnswerText | None = Field(description="Empty for a blank answer; null if absent.")
    name: Line | None = None
    scores: Scores | None = Field(None, description="A teacher's grade, by item key.")
    outside_scores: dict[Name, Annotated[float, Field(ge=-1e9, le=1e9)]] = Field(
        default_factory=dict, description="Another grader's numbers, for the model to learn from."
    )


class BatchOptions(Body):
    title: Line = ""
    target_rmse: Target | None = Field(None, description="By default the question's.")
    random_sample: bool = Field(
        False, description="The answers that come with scores were picked at random."
    )


class BatchIn(BatchOptions):
    answers: list[AnswerIn] = Field(min_length=1, max_length=MAX_ROWS)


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


class AnswerChange(Body):
    withdrawn: bool = Field(description="A withdrawn answer has no score, and counts for nothing.")


class Counts(Reply):
    total: int
    human: int = 0
    duplicate: int = 0
    rule: int = 0
    model: int = 0
    open: int = 0


class Bound(Reply):
    rmse_bound: float
    confidence_level: float


class Proof(Bound):
    """The audit so far."""

    draws: int
    unchecked: int = Field(description="The answers that the model's scores would stand for.")


class BatchOut(PolicyOut):
    id: int
    question_id: int
    title: str
    state: State
    counts: Counts
    max_points: float
    assurance: Assurance | None
    certificate: Bound | None
    estimated_rmse: float | None
    proof: Proof | None
    queued: int = Field(description="Distinct answers left for people before the audit.")
    workload: Workload | None = Field(description="The grades that people will give in all.")
    to_go: int | None = Field(description="How many of those are likely still to come.")
    by_hand: ByHand | Literal["no-model"] | None = Field(description="Why people grade them all.")
    taus: dict[str, float | None] = Field(description="τ by item key, or under “” for the total.")
    job: JobOut | None = Field(description="The work that is running, or that last failed.")
    created_at: datetime
    released_at: datetime | None

    @property
    def left_to_model(self) -> int:
        """About how many open answers the model will score, once it has learnt enough to say."""
        return self.counts.open - (self.to_go or 0) if self.taus and not self.by_hand else 0


class ResultOut(Reply):
    answer_id: int
    external_id: str
    total: float | None
    scores: dict[str, float] | None
    source: Source | None
    confidence: float | None
    status: Status
    conflict: bool = Field(description="An identical answer was given another grade.")
    comment: str
    revision: int
    updated_at: datetime


class Results(Reply):
    assurance: Assurance | None
    results: list[ResultOut]
    next_cursor: str | None
