"""Comments that a question's markers keep for using again."""

from collections.abc import Sequence

from fastapi import APIRouter
from sqlalchemy import select
from sqlalchemy.orm import Session

from marutsuke.accounts.auth import Caller
from marutsuke.db import find
from marutsuke.errors import ConflictError, ForbiddenError
from marutsuke.questions.models import lock_question
from marutsuke.questions.service import open_question
from marutsuke.review.teams import leads
from marutsuke.room.models import SavedComment
from marutsuke.room.schemas import CommentIn, CommentOut
from marutsuke.web.dependencies import Db, PathId

MOST_COMMENTS = 100

router = APIRouter(tags=["grading screen"])


@router.get("/questions/{question_id}/saved-comments")
def list_saved_comments(question_id: PathId, session: Db, user: Caller) -> list[CommentOut]:
    teaches = leads(session, user, open_question(session, user, question_id, "reviewer"))
    return [
        CommentOut(id=each.id, text=each.text, removable=teaches or each.author_id == user.id)
        for each in _comments_of(session, question_id)
    ]


@router.post("/questions/{question_id}/saved-comments", status_code=204)
def save_comment(question_id: PathId, body: CommentIn, session: Db, user: Caller) -> None:
    """All the question's markers see it. Saving the same text again changes nothing."""
    open_question(session, user, question_id, "reviewer")
    lock_question(session, question_id)
    texts = [each.text for each in _comments_of(session, question_id)]
    if body.text in texts:
        return
    if len(texts) >= MOST_COMMENTS:
        raise ConflictError(
            "A question can keep {count} comments. Remove one first.", count=MOST_COMMENTS
        )
    session.add(SavedComment(question_id=question_id, author_id=user.id, text=body.text))


@router.delete("/saved-comments/{saved_comment_id}", status_code=204)
def remove_saved_comment(saved_comment_id: PathId, session: Db, user: Caller) -> None:
    """Grades that were given with it keep it."""
    comment = find(session, SavedComment, saved_comment_id)
    question = open_question(session, user, comment.question_id, "reviewer")
    if comment.author_id != user.id and not leads(session, user, question):
        raise ForbiddenError("Only its author or a teacher can remove a saved comment.")
    session.delete(comment)


def _comments_of(session: Session, question_id: int) -> Sequence[SavedComment]:
    query = select(SavedComment).filter_by(question_id=question_id).order_by(SavedComment.id)
    return session.scalars(query).all()
