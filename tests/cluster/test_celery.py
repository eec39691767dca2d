"""The whole job on Postgres, through Celery and Redis."""

from tests.support.classes import synthetic_class
from tests.support.clients import Client
from tests.support.servers import MARUTSUKE, Process, Redis, Server, wait_for


def test_a_batch_is_certified_although_the_broker_and_the_worker_die(postgres_url, tmp_path):
    students = synthetic_class("en", 300)
    with (
        Redis() as redis,
        Server(data_dir=tmp_path, database_url=postgres_url, broker_url=redis.url) as server,
    ):
        api = Client.admin_of(server)
        question = api.question(**students.question, target_rmse=0.2)
        batch = api.upload(question, students.answers(graded=60))
        assert api.batch(batch)["job"]["state"] == "queued"

        with Process([*MARUTSUKE, "worker"], server.environment) as worker:
            wait_for(lambda: api.batch(batch)["taus"])
            for part in (redis, worker):
                part.kill()
                part.start()
            graded = api.mark(batch, students.truth)

        status = api.batch(batch)
        assert (status["assurance"], status["counts"]["model"] > 0) == ("certified", True)
        assert len(graded) == len(set(graded))
        students.check_export(api.export(batch))
