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
    return resumed + _with_checks(session, user, batch, taken, len(taken))[:room]


def alongside(session: Session, user: User, batch: Batch, count: int) -> list[int]:
    """The blind tasks that follow a grid of so many answers. Checks are few among them."""
    marking = batch.question.marking
    wanted = _times(count, marking.blind_share + marking.double_share)
    return _with_checks(
        session, user, batch, claims.take_blind(session, user, batch, wanted), count
    )


def _with_checks(
    session: Session, user: User, batch: Batch, taken: list[int], answers: int
) -> list[int]:
    """Checks come only with real work. What they push past a limit is held, and comes next."""
    count = _times(answers, batch.question.marking.check_share)
    if count and not teams.leads(session, user, batch.question):
        for task_id in checks.issue(session, user, batch, count):
            taken.insert(_chance.randrange(len(taken) + 1), task_id)
    return taken


def _times(tries: int, chance: float) -> int:
    return sum(_chance.random() < chance for _ in range(tries)) if chance else 0
