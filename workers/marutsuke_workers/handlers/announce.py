"""Queue webhooks for what has changed in a batch."""

from marutsuke.db import find
from marutsuke.exams.models import Batch
from marutsuke.webhooks import news
from marutsuke_workers.attempt import Attempt


def run(attempt: Attempt) -> None:
    with attempt.transaction() as session:
        gathered = news.gather(session, find(session, Batch, attempt.job.batch_id or 0))
        attempt.finish(session)
        news.announce(session, gathered)
