from datetime import datetime
from typing import Annotated

from pydantic import Field, StringConstraints

from marutsuke.exams.schemas import Source
from marutsuke.fields import Body, Id, Prose, Reply
from marutsuke.results.models import AppealStatus, Outcome
from marutsuke.review.schemas import Scores

Statement = Annotated[Prose, StringConstraints(max_length=5000)]


class AppealIn(Body):
    grounds: Statement = Field(description="What the student says is wrong with the mark.")


class Referral(Body):
    referred_to: Id | None = Field(description="The member who is to decide, or null for none.")
    note: Statement = Field("", description="A reviewer sees this, and not the grounds.")


class DecisionIn(Body):
    outcome: Outcome
    reply: Statement = Field("", description="To the student. Only a withdrawal needs none.")
    scores: Scores | None = Field(None, description="The new mark. It counts only if upheld.")
    revision: int | None = Field(None, description="The appeal's `revision` when you read it.")
    waive_rules: bool | None = Field(None, description="As in a correction.")


class Appellant(Reply):
    answer_id: int
    external_id: str
    name: str | None
    grounds: str


class AppealOut(Reply):
    id: int
    exam_id: int
    batch_id: int
    question_id: int
    exam_title: str
    question_title: str
    status: AppealStatus
    student: Appellant | None = Field(description="Null for a reviewer.")
    text: str | None
    total: float | None = Field(description="The released mark that it is against.")
    scores: dict[str, float] | None
    source: Source | None
    grader: str | None = Field(description="Who gave that mark, if a person did.")
    referred_to: int | None
    note: str
    reply: str
    new_total: float | None
    decided_by: str | None
    opened_at: datetime
    decided_at: datetime | None


class AppealDetail(AppealOut):
    revision: int = Field(description="Of the answer's result now.")
    may_decide: bool


class Related(Reply):
    answer_id: int
    external_id: str
    name: str | None
    text: str
    total: float | None
    source: Source | None


class RelatedAnswers(Reply):
    """Answers in the batch that still have less than the upheld one."""

    identical_count: int
    identical: list[Related] = Field(description="The first 20.")
    similar: list[Related] = Field(description="One answer for each text, closest first.")
