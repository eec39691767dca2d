from datetime import datetime
from typing import Literal

from pydantic import Field

from marutsuke.exams.schemas import Results
from marutsuke.fields import Body, Reply
from marutsuke.results.models import Outcome
from marutsuke.review.models import GradeSelection
from marutsuke.review.schemas import Comment, Scores


class CorrectionIn(Body):
    scores: Scores
    revision: int = Field(description="The result's revision when you read it.")
    rubric_version: int | None = None
    identical: bool = Field(True, description="Whether identical answers get this grade too.")
    waive_rules: bool | None = Field(
        None,
        description="Set all of the rubric's text rules aside, or none. "
        "By default only one that gives this answer 0 is.",
    )
    comment: Comment = ""
    reason: Comment = Field("", description="Kept in the history. The student does not see it.")
    resubmissions: int | None = Field(None, description="The answer's, when you read its text.")


class ResultPage(Results):
    next_updated_since: datetime = Field(
        description="The first page's value is the `updated_since` that will miss no later change."
    )


class Event(Reply):
    """A step in a result's history. Points are as they were at the time."""

    kind: Literal["grade", "model", "rubric", "resubmitted", "released", "appealed", Outcome]
    at: datetime
    by: str | None = None
    total: float | None = None
    scores: dict[str, float] | None = None
    selection: GradeSelection | None = None
    rubric_version: int | None = None
    confidence: float | None = None
    comment: str = Field("", description="To the student: a grade's comment or an appeal's reply.")
    reason: str = Field("", description="For a correction, or the grounds of an appeal.")
    on_identical: bool = Field(False, description="It was given to another, identical answer.")
    earlier_text: str | None = Field(None, description="The text that a resubmission replaced.")
    appeal_id: int | None = None


class Student(Reply):
    external_id: str
    name: str | None
