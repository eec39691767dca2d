"""Bring a batch's queue and audit up to date."""

from marutsuke.calibration import planning
from marutsuke.db import find
from marutsuke.exams.models import Batch
from marutsuke.webhooks import news
from marutsuke_workers.attempt import Attempt


def run(attempt: Attempt) -> None:
    with attempt.transaction() as session:
        batch = find(session, Batch, attempt.job.batch_id or 0)
        drafted = None if batch.released else planning.draft(session, attempt.store, batch)
        attempt.finish(session)
        if drafted:
            planning.carry_out(session, drafted)
        news.look_out(session, batch)
