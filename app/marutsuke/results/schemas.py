from pydantic import Field

from marutsuke.fields import Body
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
