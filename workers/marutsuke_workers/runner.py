"""Running jobs. The embedded runner and Celery both come here."""

import logging
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from marutsuke.db import Database
from marutsuke.errors import UserError
from marutsuke.jobs import leases
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import Job
from marutsuke.settings import Settings
from marutsuke_workers import handlers
from marutsuke_workers.attempt import Attempt, LeaseLostError

POLL_SECONDS = 0.05
log = logging.getLogger(__name__)


def run_job(settings: Settings, database: Database, job_id: int) -> None:
    """Safe to call twice, or for a job that is gone: only one attempt can hold the lease."""
    with database.transaction() as session:
        job = leases.start(session, job_id)
    if job is None:
        return
    log.info("job", extra={"job_id": job.id, "kind": job.kind, "attempt": job.attempts})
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
            log.exception("job crashed", extra={"job_id": job.id, "kind": job.kind})
            with database.transaction() as session:
                leases.give_back(session, attempt.row(session))


def _handler(job: Job) -> Callable[[Attempt], None]:
    """Imported on demand, so that the light queue never loads a model library."""
    handler: Callable[[Attempt], None] = import_module(f"{handlers.__name__}.{job.kind}").run
    return handler


def _for_users(error: UserError | MemoryError) -> UserError:
    return error if isinstance(error, UserError) else UserError("The server ran out of memory.")
