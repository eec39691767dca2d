from fastapi import APIRouter, Request, Response

from marutsuke.accounts.auth import Caller
from marutsuke.accounts.courses import open_course
from marutsuke.questions.models import rubric_of
from marutsuke.questions.wording import describe_rules
from marutsuke.results import appeal_api, appeals
from marutsuke.results.appeal_api import SeenAppeal
from marutsuke.results.models import AppealStatus
from marutsuke.results.related import related_answers
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.language import Gettext
from marutsuke.web.paging import Paging
from marutsuke.web.templates import render

router = APIRouter()


@router.get("/courses/{course_id}/appeals")
def course_appeals(
    request: Request,
    course_id: PathId,
    session: Db,
    user: Caller,
    paging: Paging,
    status: AppealStatus = "open",
) -> Response:
    return render(
        request,
        "results/appeals.html",
        course=open_course(session, user, course_id, "reviewer"),
        appeals=appeal_api.list_appeals(course_id, session, user, paging, status),
        status_shown=status,
        user_id=user.id,
    )


@router.get("/appeals/{appeal_id}")
def one_appeal(
    request: Request, appeal: SeenAppeal, session: Db, user: Caller, gettext: Gettext
) -> Response:
    """The template gets the appeal as the API gives it, so it cannot name a student by mistake."""
    shown, batch = appeal_api.get_appeal(appeal, session, user), appeal.batch
    rubric = rubric_of(session, batch.question, batch.rubric_version)
    offers = shown.student and appeal.status == "upheld"
    return render(
        request,
        "results/appeal.html",
        appeal=shown,
        question=batch.question,
        released=batch.released,
        rubric=rubric,
        rules=describe_rules(rubric.broken_by(shown.text), gettext),
        result=appeals.result_of(session, appeal),
        deciders={member.id: member.label for member in appeals.deciders(session, appeal)},
        related=related_answers(session, appeal) if offers else None,
        user_id=user.id,
    )
