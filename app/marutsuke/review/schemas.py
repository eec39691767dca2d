from datetime import datetime
from typing import Annotated

from pydantic import Field, StrictFloat, StringConstraints

from marutsuke.fields import Body, Id, Line, Prose, Reply
from marutsuke.questions.wording import BrokenRule
from marutsuke.review.models import GradeSelection

MOST_CLAIMED = 1000

Scores = Annotated[dict[Line, StrictFloat], Field(description="Points by item key.")]
Comment = Annotated[Prose, StringConstraints(max_length=2000)]


class ClaimIn(Body):
    limit: int = Field(1, ge=0, description="At most 1,000 are given. 0 only renews your holds.")
    have: list[Id] = Field(
        default_factory=list,
        max_length=MOST_CLAIMED,
        description="Tasks that you are still working on. They are not sent again.",
    )


class TaskOut(Reply):
    id: int
    text: str
    version: int
    items: list[str] = Field(description="The keys of the items to score.")
    count: int = Field(description="How many students gave this answer.")
    length: int = Field(description="Its characters, as an exam counts them.")
    broken_rules: list[BrokenRule] = Field(description="The server applies these by itself.")
    blind: bool = Field(description="Grade it alone and without help. The reason is not told.")


class Claims(Reply):
    tasks: list[TaskOut]
    rubric_version: int


class GradeIn(Body):
    scores: Scores
    version: int
    comment: Comment = ""
    in_group: bool = Field(False, description="One decision was given to several answers at once.")


class PassIn(Body):
    note: Comment = Field("", description="What the teacher should know. Students never see it.")


class GradeOut(Reply):
    id: int
    scores: dict[str, float]
    total: float
    comment: str
    selection: GradeSelection | None = Field(description="Null on a task, which stays blind.")
    grader: str
    rubric_version: int
    created_at: datetime


class SavedGrade(GradeOut):
    version: int = Field(description="The task's new version: send it to change this grade.")
