"""Whatever dies during a batch, it finishes, and no acknowledged grade is lost or doubled."""

import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import pytest
from celery import Celery
from redis import Redis

from marutsuke_workers.broker import TASK
from tests.support.classes import synthetic_class
from tests.support.clients import Client
from tests.support.servers import wait_for


class Persistent(Client):
    """Sends a call again until it is answered, as the grading screen does."""

    def __init__(self, other):
        super().__init__(httpx2.Client(base_url=other.http.base_url, timeout=120), "")
        self.headers, self.acknowledged = other.headers, []

    def send(self, method, path, **request):
        def answered():
            with suppress(httpx2.TransportError):
                response = Client.send(self, method, path, **request)
                return [response] if response.status_code != 503 else None

        return wait_for(answered)[0]

    def grade(self, task, scores, **body):
        self.acknowledged.append(super().grade(task, scores, **body)["id"])


class Marking:
    """A batch that a grader works through in the background."""

    def __init__(self, cluster, pool, students, encoder):
        self.cluster, self.students, self.grader = cluster, students, Persistent(cluster.api)
        scorer = {"name": "kernel", "encoder": encoder}
        question = self.grader.question(**students.question, target_rmse=0.3, scorer=scorer)
        self.batch = self.grader.upload(question, students.answers())
        self.work = pool.submit(self.grader.mark, self.batch, students.truth, 3, 240)

    def under_way(self):
        wait_for(lambda: len(self.grader.acknowledged) >= 10)
        assert not self.work.done()
        return self

    def jobs(self, kind, state):
        query = "SELECT id FROM jobs WHERE batch_id = %s AND kind = %s AND state = %s"
        return [row[0] for row in self.cluster.rows(query, self.batch, kind, state)]

    def check(self):
        texts = self.work.result()
        stored = self.cluster.rows("SELECT id FROM grades WHERE batch_id = %s", self.batch)
        assert sorted(row[0] for row in stored) == sorted(self.grader.acknowledged)
        assert len(texts) == len(set(texts))
        status = self.grader.batch(self.batch)
        assert (status["assurance"], status["counts"]["model"] > 0) == ("certified", True)
        self.students.check_export(self.grader.export(self.batch))
        log = str(self.cluster.logged())
        assert "grade_task" in log
        assert not any(text in log for text in texts if len(text) > 10)


@pytest.fixture
def start(cluster):
    def marking(answers=300, encoder="none"):
        return Marking(cluster, pool, synthetic_class("en", answers), encoder)

    with ThreadPoolExecutor() as pool:
        yield marking


def restart(*parts):
    for part in parts:
        part.kill()
    for part in parts:
        part.start()


def runs_of_jobs(cluster):
    return Counter(line["job_id"] for line in cluster.logged() if line["message"] == "job")


def test_a_worker_is_killed_in_the_middle_of_a_job(cluster, start):
    marking = start(answers=700, encoder=None)
    wait_for(lambda: len(marking.jobs("encode", "running")) == 2)

    cluster.workers.pop("gpu-worker").kill()

    marking.check()
    runs = runs_of_jobs(cluster)
    assert sorted(runs[chunk] for chunk in marking.jobs("encode", "done")) == [1, 2]


def test_redis_restarts_empty(cluster, start):
    marking, broker = start().under_way(), Redis.from_url(cluster.redis.url)
    cluster.workers["light-worker"].kill()
    cluster.api.upload(cluster.api.question(target_rmse=None), ["so that a job is on its way"])
    cluster.api.post(f"/batches/{marking.batch + 1}/retry")
    wait_for(lambda: broker.llen("light"))

    restart(cluster.redis)

    cluster.workers["light-worker"].start()
    marking.check()
    assert not cluster.rows("SELECT id FROM jobs WHERE batch_id = %s", marking.batch + 1)


def test_postgres_restarts(cluster, start):
    marking = start().under_way()
    cluster.postgres.kill()
    assert httpx2.get(f"{cluster.web.url}/healthz").status_code == 503
    cluster.postgres.start()
    marking.check()


def test_the_web_process_is_killed(cluster, start):
    marking = start().under_way()
    restart(cluster.web)
    marking.check()


def test_every_task_is_delivered_twice(cluster, start):
    celery, repeated = Celery(broker=cluster.redis.url), set()
    marking = start()
    while not marking.work.done():
        for job_id, queue in cluster.rows("SELECT id, queue FROM jobs WHERE state != 'done'"):
            celery.send_task(TASK, [job_id], queue=queue)
            repeated.add(job_id)
        time.sleep(0.1)
    marking.check()
    runs = [count for job_id, count in runs_of_jobs(cluster).items() if job_id in repeated]
    assert (len(runs) > 3, set(runs)) == (True, {1})


def test_health_checks_follow_what_they_check(cluster, services):
    def passes(service):
        try:
            cluster.web.cli(*services[service]["healthcheck"]["test"][2:])
        except subprocess.CalledProcessError:
            return False
        return True

    def readiness():
        return httpx2.get(f"{cluster.web.url}/readyz")

    assert wait_for(lambda: passes("web") and passes("light-worker"))
    assert readiness().json() == {"database": True, "storage": True, "broker": True}
    cluster.redis.kill()
    assert (readiness().status_code, passes("web")) == (503, True)
    cluster.web.kill()
    assert not passes("web")
    for part in (cluster.redis, cluster.web):
        part.start()
