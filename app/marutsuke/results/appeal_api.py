from typing import Annotated

from fastapi import APIRouter, Depends
from sqlalchemy.orm import Session, contains_eager, joinedload

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import role_in
from marutsuke.db import find
from marutsuke.exams.api import AnswerBatch
from marutsuke.exams.models import Answer
from marutsuke.results import appeals
from marutsuke.results.appeal_schemas import (
    AppealDetail,
    AppealIn,
    AppealOut,
    Appellant,
    DecisionIn,
    Referral,
    RelatedAnswers,
)
from marutsuke.results.history import label_of
from marutsuke.results.models import Appeal, AppealStatus
from marutsuke.results.related import extend, related_answers
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.language import Gettext
from marutsuke.web.paging import Page, Paging

router = APIRouter(tags=["appeals"])
_AS_STORED = AppealOut.model_fields.keys() & Appeal.__table__.columns.keys()


def _seen_appeal(appeal_id: PathId, session: Db, user: Caller) -> Appeal:
    return appeals.open_appeal(session, user, appeal_id, "reviewer")


def _led_appeal(appeal_id: PathId, session: Db, user: Caller) -> Appeal:
    return appeals.open_appeal(session, user, appeal_id, "teacher")


SeenAppeal = Annotated[Appeal, Depends(_seen_appeal)]
LedAppeal = Annotated[Appeal, Depends(_led_appeal)]


@router.post("/answers/{answer_id}/appeals", status_code=201)
def lodge_appeal(
    answer_id: PathId, body: AppealIn, batch: AnswerBatch, session: Db, user: Caller
) -> AppealDetail:
    """Log a student's appeal against a released mark."""
    appeal = appeals.lodge(session, user, batch, find(session, Answer, answer_id), body.grounds)
    return get_appeal(appeal, session, user)


@router.get("/courses/{course_id}/appeals")
def list_appeals(
    course_id: PathId, session: Db, user: Caller, paging: Paging, status: AppealStatus | None = None
) -> Page[AppealOut]:
    """Oldest first. A reviewer gets those that were referred to them, without the student."""
    query = appeals.appeals_in(session, user, course_id)
    query = query.options(joinedload(Appeal.answer), contains_eager(Appeal.batch))
    if status:
        query = query.where(Appeal.status == status)
    leads = role_in(session, user, course_id) == "teacher"
    return paging.page(session, query, lambda appeal: _describe(session, appeal, leads))


@router.get("/appeals/{appeal_id}")
def get_appeal(appeal: SeenAppeal, session: Db, user: Caller) -> AppealDetail:
    leads = role_in(session, user, appeal.batch.question.course_id) == "teacher"
    return AppealDetail(
        **vars(_describe(session, appeal, leads)),
        revision=appeals.result_of(session, appeal).revision,
        may_decide=appeals.may_decide(session, user, appeal),
    )


@router.patch("/appeals/{appeal_id}")
def refer_appeal(body: Referral, appeal: LedAppeal, session: Db, user: Caller) -> AppealDetail:
    """Ask a member to decide. A reviewer can decide only what is referred to them."""
    appeals.refer(session, appeal, body)
    return get_appeal(appeal, session, user)


@router.post("/appeals/{appeal_id}/decision")
def decide_appeal(body: DecisionIn, appeal: SeenAppeal, session: Db, user: Caller) -> AppealDetail:
    """Whoever graded the answer may decide only if the course has nobody else.

    A new mark goes to this answer alone. Any teacher may record a withdrawal.
    """
    appeals.decide(session, user, appeal, body)
    return get_appeal(appeal, session, user)


@router.get("/appeals/{appeal_id}/related")
def list_related_answers(appeal: LedAppeal, session: Db) -> RelatedAnswers:
    """Identical and similar answers that deserve another look, once it is upheld."""
    return related_answers(session, appeal)


@router.post("/appeals/{appeal_id}/extension", status_code=204)
def extend_appeal(appeal: LedAppeal, session: Db, user: Caller, _: Gettext) -> None:
    """Give the upheld answer's mark to the batch's identical answers that have less."""
    reason = _("Appeal {number} was upheld on an identical answer.").format(number=appeal.id)
    extend(session, user, appeal, reason)


def _describe(session: Session, appeal: Appeal, leads: bool) -> AppealOut:
    answer, batch = appeal.answer, appeal.batch
    student = Appellant(
        answer_id=answer.id,
        external_id=answer.external_id,
        name=answer.name,
        grounds=appeal.grounds,
    )
    return AppealOut(
        **{name: getattr(appeal, name) for name in _AS_STORED - {"decided_by"}},
        exam_id=batch.exam_id,
        question_id=batch.question_id,
        exam_title=batch.exam.title,
        question_title=batch.question.title,
        student=student if leads else None,
        text=answer.text,
        grader=label_of(session, appeal.grader_id),
        decided_by=label_of(session, appeal.decided_by),
    )
