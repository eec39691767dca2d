"""How far each of a batch's graders has come, and how long the rest should take."""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import fmean

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.db import find, now
from marutsuke.exams.models import Batch
from marutsuke.fields import Reply
from marutsuke.review import claims, teams
from marutsuke.review.models import PLANNED, Grade, Task

BREAK = timedelta(minutes=5)
"""A longer gap between two grades is a break, and whoever is that quiet is not at work."""
_RECENT_GRADES = 2000
_LEAST_GAPS = 3


class GraderProgress(Reply):
    user_id: int
    name: str
    graded: int = Field(description="Distinct answers, second opinions and check answers included.")
    holding: int
    seconds_per_answer: float | None
    last_graded_at: datetime | None
    at_work: bool


class TeamProgress(Reply):
    graders: list[GraderProgress]
    to_go: int = Field(description="Answers that people are likely still to mark.")
    work_seconds: float | None = Field(description="What they would take one person.")
    seconds_left: float | None = Field(description="What they take those who are at work now.")


def progress_of(session: Session, batch: Batch, first_marks_to_go: int | None) -> TeamProgress:
    graders = _graders(session, batch)
    is_first = Task.selection.in_(PLANNED)
    waiting = select(func.count().filter(is_first), func.count().filter(~is_first))
    waiting = waiting.where(Task.batch_id == batch.id, Task.state == "open")
    firsts, seconds = session.execute(waiting.where(Task.check_id.is_(None))).one()
    marks_each = 1 + batch.question.marking.double_share
    to_go = round(max(firsts, first_marks_to_go or 0) * marks_each) + seconds
    paces = {each.user_id: each.seconds_per_answer for each in graders if each.seconds_per_answer}
    per_second = sum(1 / paces[g.user_id] for g in graders if g.at_work and g.user_id in paces)
    return TeamProgress(
        graders=graders,
        to_go=to_go,
        work_seconds=to_go * fmean(paces.values()) if paces else None,
        seconds_left=to_go / per_second if per_second else None,
    )


def _graders(session: Session, batch: Batch) -> list[GraderProgress]:
    """The team, and anyone else who has marked the batch. Whoever has done most comes first."""
    rows = session.execute(
        select(Task.claimed_by, func.count(), func.max(Task.grade_id))
        .where(Task.batch_id == batch.id, Task.grade_id.is_not(None))
        .group_by(Task.claimed_by)
    )
    done = {user_id or 0: (count, grade_id) for user_id, count, grade_id in rows}
    holding = {user.id: count for user, count in claims.holders(session, batch)}
    team = [user.id for user, _ in teams.team_of(session, batch.question)]
    paces = _paces(session, batch)
    graders = []
    for user_id in dict.fromkeys([*team, *done, *holding]):
        count, grade_id = done.get(user_id, (0, None))
        last = find(session, Grade, grade_id).created_at if grade_id else None
        graders.append(
            GraderProgress(
                user_id=user_id,
                name=find(session, User, user_id).label,
                graded=count,
                holding=holding.get(user_id, 0),
                seconds_per_answer=paces.get(user_id),
                last_graded_at=last,
                at_work=last is not None and now() - last < BREAK,
            )
        )
    return sorted(graders, key=lambda each: -each.graded)


def _paces(session: Session, batch: Batch) -> dict[int, float]:
    """The mean gap, not the median: a grid saves many answers at one moment."""
    recent = select(Grade.grader_id, Grade.created_at).filter_by(batch_id=batch.id)
    recent = recent.where(Grade.selection.not_in(("imported", "dev", "correction", "appeal")))
    times: defaultdict[int, list[datetime]] = defaultdict(list)
    for grader_id, time in session.execute(recent.order_by(Grade.id.desc()).limit(_RECENT_GRADES)):
        times[grader_id].append(time)
    paces = {}
    for grader_id, newest_first in times.items():
        gaps = [later - earlier for later, earlier in pairwise(newest_first)]
        working = [gap.total_seconds() for gap in gaps if timedelta() <= gap < BREAK]
        if len(working) >= _LEAST_GAPS:
            paces[grader_id] = fmean(working)
    return paces
