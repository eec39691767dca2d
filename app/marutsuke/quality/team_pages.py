"""The pages on which a lead runs a team, and on which graders see their own figures."""

from datetime import timedelta

from fastapi import APIRouter, Request, Response
from sqlalchemy.orm import Session

from marutsuke.accounts.auth import Caller
from marutsuke.db import now
from marutsuke.exams import progress
from marutsuke.exams.api import LedBatch
from marutsuke.quality import graders
from marutsuke.quality.agreement_api import QuestionAndGrader
from marutsuke.questions.api import LedQuestion
from marutsuke.questions.models import Question, rubric_of
from marutsuke.questions.service import open_question
from marutsuke.questions.wording import describe_rules
from marutsuke.review import checks, pace, qualifying, referrals, teams
from marutsuke.review.comparing import item_names
from marutsuke.review.models import Task
from marutsuke.review.second_looks import MOST_RANKED
from marutsuke.review.second_looks_api import get_slips
from marutsuke.review.team_api import list_check_answers
from marutsuke.web.dependencies import Db, PathId
from marutsuke.web.language import Gettext
from marutsuke.web.templates import render

router = APIRouter()

_REFERRALS_SHOWN = 20
_SUSPECTS_SHOWN = 50
_SUGGESTED_SHARE = 0.1
_RANKING_KEEPS = timedelta(minutes=2)  # While people mark, a ranking is always a little stale.


@router.get("/batches/{batch_id}/team")
def team(request: Request, batch: LedBatch, session: Db, gettext: Gettext) -> Response:
    status, rubric = progress.status(session, batch), rubric_of(session, batch.question)
    first = referrals.referred(batch).order_by(Task.selection != "audit", Task.id)
    shown = session.scalars(first.limit(_REFERRALS_SHOWN)).all()
    return render(
        request,
        "quality/team.html",
        question=batch.question,
        batch=status,
        rubric=rubric,
        rules=describe_rules(rubric.rules, gettext),
        team=pace.progress_of(session, batch, status.to_go),
        stopped=_stopped(session, batch.question),
        waiting=referrals.waiting(session, batch),
        referrals=referrals.describe(session, batch, shown),
    )


@router.get("/batches/{batch_id}/second-looks")
def second_looks(request: Request, batch: LedBatch, session: Db, gettext: Gettext) -> Response:
    status = progress.status(session, batch)
    slips = get_slips(batch, session, gettext, _SUSPECTS_SHOWN)
    recent = slips.ranked_at and now() - slips.ranked_at < _RANKING_KEEPS
    return render(
        request,
        "quality/second_looks.html",
        question=batch.question,
        batch=status,
        item_names=item_names(rubric_of(session, batch.question, batch.rubric_version)),
        slips=slips,
        rank_now=slips.stale and not (slips.job or recent),
        suggested=min(max(round(_SUGGESTED_SHARE * status.counts.human), 1), MOST_RANKED),
        most=MOST_RANKED,
        waiting=referrals.waiting(session, batch),
    )


@router.get("/questions/{question_id}/markers")
def markers(request: Request, question: LedQuestion, session: Db, user: Caller) -> Response:
    return render(
        request,
        "quality/markers.html",
        question=question,
        items=rubric_of(session, question).items,
        reviewers=[each for each, role in teams.people_of(session, question) if role == "reviewer"],
        stopped=_stopped(session, question),
        checks=list_check_answers(question, session),
        most_checks=checks.MOST_CHECKS,
        own_marks=checks.candidates(session, question, user),
    )


@router.get("/questions/{question_id}/graders/{user_id}")
def grader(request: Request, opened: QuestionAndGrader, session: Db, user: Caller) -> Response:
    question, subject = opened
    leads = teams.leads(session, user, question)
    return render(
        request,
        "quality/grader.html",
        question=question,
        leads=leads,
        grader=graders.figures_of(session, question, subject),
        item_names=item_names(rubric_of(session, question)),
        round=qualifying.round_of(session, subject, question),
        # A marker who knew the check answers could tell the others.
        misses=graders.missed_checks(session, question, subject) if leads else [],
    )


@router.get("/questions/{question_id}/my-marking")
def my_marking(request: Request, question_id: PathId, session: Db, user: Caller) -> Response:
    question = open_question(session, user, question_id, "reviewer")
    return grader(request, (question, user), session, user)


def _stopped(session: Session, question: Question) -> set[int]:
    team = teams.team_of(session, question) if question.marking.qualifying_answers else ()
    rounds = {user.id: qualifying.round_of(session, user, question) for user, _ in team}
    return {user_id for user_id, each in rounds.items() if each.state == "stopped"}
