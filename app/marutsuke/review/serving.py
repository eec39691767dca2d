"""What a grader gets next."""

from collections.abc import Collection
from secrets import SystemRandom

from sqlalchemy.orm import Session

from marutsuke.accounts.models import User
from marutsuke.exams.models import Batch
from marutsuke.review import checks, claims, qualifying, tasks, teams

_chance = SystemRandom()


def next_tasks(
    session: Session, user: User, batch: Batch, limit: int, have: Collection[int] = ()
) -> list[int]:
    """The ids of the tasks that they hold already, and then of new ones.

    Those that they `have` are left out, and held for longer.
    """
    had = set(have)
    held = claims.resume(session, user, batch)
    resumed = [each for each in held if each not in had][:limit]
    room = limit - len(resumed)
    if not room:
        return resumed
    round_ = qualifying.round_of(session, user, batch.question)
    if round_.state == "stopped":
        raise qualifying.not_qualified()
    if round_.state == "qualifying":
        count = min(room, round_.left - len(held))
        wanted = count > 0 and tasks.has_open(session, batch)
        return resumed + (checks.issue(session, user, batch, count) if wanted else [])
    taken = [each for each in claims.take(session, user, batch, room) if each not in had]
    return resumed + _with_checks(session, user, batch, taken)[:room]


def _with_checks(session: Session, user: User, batch: Batch, taken: list[int]) -> list[int]:
    """Checks come only with real work. What they push past the limit is held, and comes next."""
    share = batch.question.marking.check_share
    places = [place for place in range(len(taken)) if share and _chance.random() < share]
    if places and not teams.leads(session, user, batch.question):
        issued = checks.issue(session, user, batch, len(places))
        for place, task_id in zip(reversed(places), issued, strict=False):
            taken.insert(place, task_id)
    return taken
