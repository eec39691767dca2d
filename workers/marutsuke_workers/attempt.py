"""One worker's try at one job."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from marutsuke.calibration.store import ModelStore
from marutsuke.db import Database
from marutsuke.jobs import leases
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import Job
from marutsuke.settings import Settings

HEARTBEAT_SECONDS = 1.0
log = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """The job was cancelled, or given to another worker. Its result must not be stored."""


class Attempt:
    def __init__(self, settings: Settings, database: Database, job: Job) -> None:
        self.settings = settings
        self.store = ModelStore(settings)
        self.transaction = database.transaction
        self.job = job
        self._progress = 0.0
        self._lost = False

    def report(self, share: float) -> None:
        """Pass this to the engine as its `Progress`."""
        if self._lost:
            raise LeaseLostError
        self._progress = float(share)

    def finish(self, session: Session) -> None:
        """Lock the question and mark the job done. Its results go into the same transaction."""
        jobs.end(session, self.row(session), "done")

    def row(self, session: Session) -> Job:
        row = leases.held(session, self.job)
        if row is None:
            raise LeaseLostError
        return row

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        stop = threading.Event()
        threading.Thread(target=self._beat, args=[stop], daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _beat(self, stop: threading.Event) -> None:
        while not (self._lost or stop.wait(HEARTBEAT_SECONDS)):
            try:
                with self.transaction() as session:
                    self._lost = not leases.renew(session, self.job, self._progress)
            except OperationalError:
                log.exception("Job %d could not renew its lease", self.job.id)
