"""What has to happen when its time comes, with no request or job to prompt it."""

import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from threading import Thread
from time import sleep

from sqlalchemy.orm import Session

from marutsuke.db import Database
from marutsuke.integrations import collections, idempotency
from marutsuke.jobs import leases
from marutsuke.review import claims
from marutsuke.settings import Settings
from marutsuke.webhooks import deliveries

PAUSE_SECONDS = 1.0
_SWEEPS = (
    leases.recover_one,
    claims.expire_one_batch,
    collections.close_due,
    idempotency.forget_old,
    deliveries.forget_old,
)
log = logging.getLogger(__name__)


def start(settings: Settings, database: Database, *more: Callable[[], None]) -> None:
    """Any number of processes may do the chores at once."""
    for chore in (partial(sweep, database), partial(_dispatch, settings, database, {}), *more):
        Thread(target=repeat, args=[chore, PAUSE_SECONDS], daemon=True).start()


def sweep(database: Database) -> None:
    def run(chore: Callable[[Session], None]) -> None:
        with database.transaction() as session:
            chore(session)

    with ExitStack() as chores:  # So that one that fails does not keep the others from running.
        for each in _SWEEPS:
            chores.callback(run, each)


def repeat(step: Callable[[], object], pause: float) -> None:
    """For ever, through any outage. It pauses unless the step says that there is more to do."""
    while True:
        try:
            if not step():
                sleep(pause)
        except Exception:
            log.exception("Trying again shortly")
            sleep(PAUSE_SECONDS)


def _dispatch(settings: Settings, database: Database, couriers: dict[int, Thread]) -> None:
    """A thread for each webhook, so that a slow receiver delays nobody else's."""
    with database.transaction() as session:
        due = deliveries.webhooks_due(session)
    for webhook_id in due:
        if not (webhook_id in couriers and couriers[webhook_id].is_alive()):
            work = partial(deliveries.send_due, settings, database, webhook_id)
            couriers[webhook_id] = Thread(target=work, daemon=True)
            couriers[webhook_id].start()
