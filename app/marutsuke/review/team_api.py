"""Who marks a question, how their marking is checked, and how far they have come."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field
from sqlalchemy import delete, select

from marutsuke.accounts.auth import Caller
from marutsuke.db import find
from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.exams.models import Unit
from marutsuke.fields import Body, Id, Prose, Reply
from marutsuke.questions.api import LedQuestion
from marutsuke.questions.models import lock_question, rubric_of
from marutsuke.questions.service import open_question
from marutsuke.review import arranging, checks, pace
from marutsuke.review.marking import Marking
from marutsuke.review.models import CheckAnswer
from marutsuke.review.pace import TeamProgress
from marutsuke.review.schemas import Scores
from marutsuke.web.dependencies import Db, PathId

router = APIRouter(tags=["teams"])

People = Annotated[tuple[Id, ...], Field(max_length=1000)]


class MarkingChange(Body):
    markers: People | None = Field(None, description="With none, all the course's reviewers mark.")
    double_share: float | None = Field(None, ge=0, le=1)
    check_share: float | None = Field(None, ge=0, le=0.3)
    qualifying_answers: int | None = Field(None, ge=0, le=checks.MOST_CHECKS)
    qualifying_share: float | None = Field(None, ge=0, le=1)
    admitted: People | None = Field(None, description="They need no qualifying round.")


class CheckIn(Body):
    text: Prose
    scores: Scores


class CheckOut(Reply):
    id: int
    text: str
    scores: dict[str, float]
    total: float
    in_use: bool = Field(description="False once the rubric has changed too much: score it again.")


@router.get("/questions/{question_id}/marking")
def get_marking(question: LedQuestion) -> Marking:
    return question.marking


@router.patch("/questions/{question_id}/marking")
def change_marking(body: MarkingChange, question: LedQuestion, session: Db) -> Marking:
    """Change what is sent and keep the rest. Batches that are not released follow at once."""
    return arranging.change(session, question, body.model_dump(exclude_none=True))


@router.get("/batches/{batch_id}/team")
def get_team_progress(batch: LedBatch, session: Db) -> TeamProgress:
    return pace.progress_of(session, batch, progress.status(session, batch).to_go)


@router.get("/questions/{question_id}/check-answers")
def list_check_answers(question: LedQuestion, session: Db) -> list[CheckOut]:
    rubric, in_use = rubric_of(session, question), checks.usable(session, question)
    rows = select(CheckAnswer, Unit.text).join(Unit).where(CheckAnswer.question_id == question.id)
    described = []
    for check, text in session.execute(rows.order_by(CheckAnswer.id)):
        marks = rubric.mark(check.decisions, text)
        described.append(
            CheckOut(
                id=check.id,
                text=text,
                scores=marks.scores,
                total=marks.total,
                in_use=check in in_use,
            )
        )
    return described


@router.post("/questions/{question_id}/check-answers", status_code=201)
def add_check_answer(body: CheckIn, question: LedQuestion, session: Db) -> CheckOut:
    """Sending a text again changes its score. No student's mark ever comes from it."""
    check = checks.add(session, question, body.text, body.scores)
    return next(each for each in list_check_answers(question, session) if each.id == check.id)


@router.delete("/check-answers/{check_answer_id}", status_code=204)
def delete_check_answer(check_answer_id: PathId, session: Db, user: Caller) -> None:
    """The marks that were given to it no longer count in anyone's figures."""
    question_id = find(session, CheckAnswer, check_answer_id).question_id
    lock_question(session, open_question(session, user, question_id, "teacher").id)
    session.execute(delete(CheckAnswer).filter_by(id=check_answer_id))
