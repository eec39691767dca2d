from typing import Annotated

from fastapi import APIRouter, Depends
from sqlalchemy import exists, select

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import role_in
from marutsuke.accounts.models import CourseRole, User
from marutsuke.db import find, not_found
from marutsuke.exams.api import LedBatch
from marutsuke.exams.ledger import audits_of
from marutsuke.quality import agreement, graders
from marutsuke.quality.agreement import AgreementReport
from marutsuke.quality.graders import GraderFigures
from marutsuke.questions.models import Question
from marutsuke.questions.service import open_question
from marutsuke.review.models import Grade
from marutsuke.web.dependencies import Db, PathId

router = APIRouter(tags=["quality"])


def _question_and_grader(
    question_id: PathId, user_id: PathId, session: Db, user: Caller
) -> tuple[Question, User]:
    """Graders may see their own figures. A teacher sees those of members, past and present."""
    needs: CourseRole = "reviewer" if user_id == user.id else "teacher"
    question = open_question(session, user, question_id, needs)
    grader = find(session, User, user_id)
    has_marked = exists().where(Grade.question_id == question.id, Grade.grader_id == grader.id)
    if not (role_in(session, grader, question.course_id) or session.scalar(select(has_marked))):
        raise not_found()
    return question, grader


QuestionAndGrader = Annotated[tuple[Question, User], Depends(_question_and_grader)]


@router.get("/batches/{batch_id}/agreement")
def get_agreement(batch: LedBatch, session: Db) -> AgreementReport:
    """The model's agreement with people, beside people's agreement with each other."""
    return agreement.report(session, batch, audits_of(session, batch))


@router.get("/questions/{question_id}/graders/{user_id}")
def get_grader_figures(opened: QuestionAndGrader, session: Db) -> GraderFigures:
    """A grader's agreement, severity and drift. Reviewers may read their own."""
    return graders.figures_of(session, *opened)
