"""Running jobs on Celery. Messages carry only an id, so losing the broker loses nothing."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from celery import Celery

from marutsuke.db import Database
from marutsuke.jobs import leases
from marutsuke.jobs.models import QUEUES, Queue
from marutsuke.settings import Settings
from marutsuke_workers import chores
from marutsuke_workers.runner import POLL_SECONDS, run_job

TASK = "marutsuke.run_job"


def consume(settings: Settings, queue: Queue) -> None:
    """One job at a time, in this process: models stay warm, and torch is never forked."""
    database = Database(settings)
    app = _celery(settings)

    def run(job_id: int) -> None:
        run_job(settings, database, job_id)

    app.task(name=TASK)(run)
    options = ["--pool=solo", "--loglevel=WARNING", "--without-gossip", "--without-mingle"]
    app.worker_main(["--quiet", "worker", f"--queues={queue}", f"--hostname={queue}@%h", *options])


def relay(settings: Settings, database: Database, heartbeat: Path) -> None:
    """Hand committed jobs to the broker, and again if nothing comes of it."""
    app = _celery(settings)

    def send_due(drained: Collection[Queue] = ()) -> None:
        with database.transaction() as session:
            due = leases.take_unsent(session, drained)
        for job_id, queue in due:
            app.send_task(TASK, [job_id], queue=queue)

    def send_lost() -> None:
        with app.connection_for_write() as broker:
            channel = broker.ensure_connection(max_retries=0).default_channel
            send_due([queue for queue in QUEUES if not channel.queue_declare(queue).message_count])
        with suppress(PermissionError):  # Another user's worker on this machine has the file.
            heartbeat.touch()

    chores.start(settings, database, send_lost)
    chores.repeat(send_due, POLL_SECONDS)


def _celery(settings: Settings) -> Celery:
    app = Celery("marutsuke", broker=settings.broker_url)
    app.conf.update(
        task_acks_late=True,
        task_ignore_result=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_hijack_root_logger=False,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    return app
