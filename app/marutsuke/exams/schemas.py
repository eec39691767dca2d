from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from marutsuke.engine.snapshot import ByHand, Workload
from marutsuke.fields import Body, Line, Name, Prose, Reply
from marutsuke.jobs.schemas import JobOut
from marutsuke.questions.schemas import PolicyOut, Target
from marutsuke.questions.text_rules import TextRule
from marutsuke.review.schemas import Scores
from marutsuke.sheets.grid import LONGEST_ANSWER
from marutsuke.sheets.table import MAX_ROWS

MOST_OUTSIDE_SCORES = 20

State = Literal["preparing", "teaching", "reviewing", "auditing", "done", "released"]
Source = Literal["human", "duplicate", "rule", "model"]
Status = Literal["in_review", "provisional", "final", "absent", "withdrawn"]
Assurance = Literal["certified", "estimated"]

AnswerText = Annotated[Prose, StringConstraints(max_length=LONGEST_ANSWER)]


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
    exam_id: int
    question_id: int
    question_title: str
    title: str
    state: State
    counts: Counts
    behind: bool = Field(description="The figures of a large batch have yet to catch up.")
    max_points: float
    assurance: Assurance | None
    certificate: Bound | None
    estimated_rmse: float | None
    proof: Proof | None
    queued: int = Field(description="Distinct answers left for people before the audit.")
    workload: Workload | None = Field(description="The grades that people will give in all.")
    to_go: int | None = Field(description="How many of those are likely still to come.")
    borderline: int | None = Field(
        description="Answers to grade because a student is near a pass mark; 0 while that is "
        "being worked out. Null before that stage and after it."
    )
    by_hand: ByHand | Literal["no-model"] | None = Field(description="Why people grade them all.")
    taus: dict[str, float | None] = Field(description="τ by item key, or under “” for the total.")
    job: JobOut | None = Field(description="The work that is running, or that last failed.")
    created_at: datetime
    released_at: datetime | None

    @property
    def left_to_model(self) -> int:
        """About how many open answers the model will score, once it has learnt enough to say."""
        likely = max(self.counts.open - (self.to_go or 0), 0)
        return likely if self.taus and not self.by_hand else 0


class ResultOut(Reply):
    answer_id: int
    external_id: str
    total: float | None
    scores: dict[str, float] | None
    subtotals: dict[str, float] = Field(description="Points by aspect.")
    broken_rules: list[TextRule]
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
