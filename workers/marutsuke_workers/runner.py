"""Running jobs. The embedded runner and Celery both come here."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from time import sleep

from sqlalchemy.exc import OperationalError

from marutsuke.db import Database
from marutsuke.errors import UserError
from marutsuke.jobs import leases
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import Job
from marutsuke.review import claims
from marutsuke.settings import Settings
from marutsuke_workers import handlers
from marutsuke_workers.attempt import Attempt, LeaseLostError

POLL_SECONDS = 0.05
SWEEP_SECONDS = 1.0
log = logging.getLogger(__name__)


def run_job(settings: Settings, database: Database, job_id: int) -> None:
    """Safe to call twice, or for a job that is gone: only one attempt can hold the lease."""
    with database.transaction() as session:
        job = leases.start(session, job_id)
    if job is None:
        return
    attempt = Attempt(settings, database, job)
    with attempt.heartbeat(), suppress(LeaseLostError):
        try:
            _handler(job)(attempt)
        except LeaseLostError:
            raise
        except (UserError, MemoryError) as error:
            with database.transaction() as session:
                jobs.end(session, attempt.row(session), "failed", _for_users(error))
        except Exception:
            log.exception("Job %d (%s) crashed", job.id, job.kind)
            with database.transaction() as session:
                leases.give_back(session, attempt.row(session))


def sweep(database: Database) -> None:
    """Take back what dead workers and departed graders still hold."""
    for recover in (leases.recover_one, claims.expire_one_batch):
        with database.transaction() as session:
            recover(session)


@contextmanager
def outlasting(outage: type[Exception] = OperationalError) -> Iterator[None]:
    """For the body of a loop that has to carry on when a server comes back."""
    try:
        yield
    except (OperationalError, outage) as error:
        log.warning("Trying again shortly: %s", error)
        sleep(SWEEP_SECONDS)


def _handler(job: Job) -> Callable[[Attempt], None]:
    """Imported on demand, so that the light queue never loads a model library."""
    handler: Callable[[Attempt], None] = import_module(f"{handlers.__name__}.{job.kind}").run
    return handler


def _for_users(error: UserError | MemoryError) -> UserError:
    return error if isinstance(error, UserError) else UserError("The server ran out of memory.")
