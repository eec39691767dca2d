"""Running jobs without a broker, by polling their table."""

from time import monotonic, sleep

from marutsuke.db import Database
from marutsuke.jobs import leases
from marutsuke.jobs.models import Queue
from marutsuke.settings import Settings
from marutsuke_workers.runner import POLL_SECONDS, SWEEP_SECONDS, outlasting, run_job, sweep


def poll(settings: Settings, queue: Queue) -> None:
    database = Database(settings)
    swept = 0.0
    while True:
        with outlasting():
            if queue == "light" and monotonic() - swept > SWEEP_SECONDS:
                sweep(database)
                swept = monotonic()
            if not run_next(settings, database, queue):
                sleep(POLL_SECONDS)


def run_next(settings: Settings, database: Database, queue: Queue) -> bool:
    """False if there was nothing to do."""
    with database.transaction() as session:
        job_id = leases.next_ready(session, queue)
    if job_id is not None:
        run_job(settings, database, job_id)
    return job_id is not None
