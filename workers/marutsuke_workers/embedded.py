"""Running jobs without a broker, by polling their table."""

from functools import partial

from marutsuke.db import Database
from marutsuke.jobs import leases
from marutsuke.jobs.models import Queue
from marutsuke.settings import Settings
from marutsuke_workers import chores
from marutsuke_workers.runner import POLL_SECONDS, run_job

_WAITED_FOR: tuple[Queue, ...] = ("light", "model")


def poll(settings: Settings, queue: Queue) -> None:
    database = Database(settings)
    if queue == "light":
        chores.start(settings, database)
    pause = POLL_SECONDS if queue in _WAITED_FOR else 5 * POLL_SECONDS
    chores.repeat(partial(run_next, settings, database, queue), pause)


def run_next(settings: Settings, database: Database, queue: Queue) -> bool:
    """False if there was nothing to do."""
    with database.transaction() as session:
        job_id = leases.next_ready(session, queue)
    if job_id is not None:
        run_job(settings, database, job_id)
    return job_id is not None
