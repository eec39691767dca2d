import pytest
from sqlalchemy import select, update

from marutsuke.db import now
from marutsuke.jobs import leases
from marutsuke.jobs import service as jobs
from marutsuke.jobs.models import Job

pytestmark = pytest.mark.both_databases


@pytest.fixture
def plan(site, teacher):
    """Adds a job for one and the same batch."""
    question = teacher.question()
    batch = teacher.upload(question, ["an answer"])
    return lambda: call(site, jobs.enqueue, "plan", question["id"], batch).id


def call(site, function, *arguments):
    with site.database.transaction() as session:
        return function(session, *arguments)


def lose_the_worker(site):
    site.execute(update(Job).values(lease_until=now()))
    call(site, leases.recover_one)


def test_a_job_runs_once_and_waits_for_its_questions_other(site, plan):
    first, second = plan(), plan()
    assert call(site, leases.start, first)
    assert call(site, leases.start, first) is call(site, leases.start, second) is None


def test_a_silent_worker_loses_its_job_and_cannot_finish_it(site, plan):
    job = plan()
    stale = call(site, leases.start, job)
    call(site, leases.recover_one)
    assert call(site, leases.renew, stale, 0.5)

    lose_the_worker(site)
    fresh = call(site, leases.start, job)

    assert not call(site, leases.renew, stale, 0.6)
    assert call(site, leases.held, stale) is None
    assert call(site, leases.held, fresh)


def test_a_job_that_keeps_killing_workers_fails(site, teacher, plan):
    job = plan()
    while call(site, leases.start, job):
        lose_the_worker(site)
    assert site.rows(select(Job.attempts)) == [leases.MOST_ATTEMPTS]
    assert "memory" in teacher.get(f"/jobs/{job}")["error"]


def test_a_job_is_sent_again_if_nothing_comes_of_it(site, plan):
    job = plan()
    assert call(site, leases.take_unsent, []) == [(job, "light")]
    assert call(site, leases.take_unsent, ["light"]) == []
    site.execute(update(Job).values(sent_at=now() - leases.RESEND_AFTER))
    assert call(site, leases.take_unsent, []) == []
    assert call(site, leases.take_unsent, ["light"]) == [(job, "light")]
