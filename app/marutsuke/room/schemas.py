from typing import Annotated

from pydantic import AfterValidator, Field

from marutsuke.fields import Body, Id, Reply
from marutsuke.results.highlights import Highlight
from marutsuke.review.schemas import MOST_CLAIMED, Claims, Comment

Pieces = Annotated[
    list[str], Field(description="The text, cut so that every second piece is a difference.")
]


class GroupIn(Body):
    have: list[Id] = Field(
        default_factory=list, max_length=MOST_CLAIMED, description="As in a claim."
    )


class Group(Claims):
    together: int = Field(description="How many of the first tasks form the group.")
    pieces: list[Pieces] = Field(description="For each of those: against the first one.")


class SimilarAnswer(Reply):
    pieces: Pieces
    total: float
    scores: dict[str, float]


class Help(Reply):
    similar: list[SimilarAnswer] = Field(description="Graded by people, the closest first.")
    suggestions: list[Highlight] = Field(description="The model's level for each item.")


class HelpSettings(Body):
    suggestions: bool = Field(description="Show markers the model's level for each item.")


class CommentIn(Body):
    text: Annotated[Comment, AfterValidator(str.strip), Field(min_length=1)]


class CommentOut(Reply):
    id: int
    text: str
    removable: bool = Field(description="By you: you wrote it, or you teach the course.")


class NextBatch(Reply):
    batch_id: int
    title: str = Field(description="Its question's.")
