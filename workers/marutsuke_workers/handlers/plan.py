"""Bring a batch's queue, audit and figures up to date."""

from marutsuke.calibration import planning
from marutsuke.calibration.forecasts import keep_forecast
from marutsuke.db import find, now
from marutsuke.exams import pass_marks, tallies
from marutsuke.exams.models import Batch
from marutsuke.jobs import service as jobs
from marutsuke.results.columns import store_columns
from marutsuke.webhooks import news
from marutsuke_workers.attempt import Attempt


def run(attempt: Attempt) -> None:
    batch_id, drafted = attempt.job.batch_id or 0, None
    with attempt.transaction() as session:  # Apart, since it locks all the exam's questions.
        pass_marks.check(session, find(session, Batch, batch_id))
    with attempt.transaction() as session:
        batch = find(session, Batch, batch_id)
        if batch.released:
            tally = tallies.recount(session, batch)
            attempt.finish(session)
            tallies.store(session, batch, tally)
            news.look_out(session, batch)
        else:
            drafted = planning.draft(session, attempt.store, batch)
            attempt.finish(session)
            if planning.carry_out(session, drafted) and drafted.rest:
                # Its graders have plenty to do, and other batches need this worker.
                jobs.postpone_plan(session, batch_id, now() + drafted.rest)
    # What pages will want comes last, so that graders do not wait for it.
    with attempt.transaction() as session:
        store_columns(session, batch_id)
    if drafted:
        with attempt.transaction() as session:
            keep_forecast(session, batch_id, drafted)
