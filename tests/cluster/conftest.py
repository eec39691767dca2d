"""The cluster of docker-compose.yml, as processes: each runs the command that the file gives it."""

import json
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import yaml

from tests.support.clients import Client
from tests.support.servers import MARUTSUKE, Postgres, Process, Redis, Server

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def services():
    return yaml.safe_load((ROOT / "docker-compose.yml").read_text(encoding="utf-8"))["services"]


class Cluster:
    def __init__(self, services, folder, stack):
        self.postgres = stack.enter_context(Postgres())
        self.redis = stack.enter_context(Redis(services["redis"]["command"][1:]))
        urls = {"database_url": self.postgres.url, "broker_url": self.redis.url}
        self.web = Server(services["web"]["command"], data_dir=folder, log_level="info", **urls)
        self.web.environment["TMPDIR"] = str(folder)
        self.web.cli(*services["migrate"]["command"])
        self.workers = {
            name: Process([*MARUTSUKE, *service["command"]], self.web.environment)
            for name, service in services.items()
            if name.endswith("-worker")
        }
        self._log = folder / "log"
        log = stack.enter_context(self._log.open("ab"))
        for process in (self.web, *self.workers.values()):
            process.log = log
            stack.enter_context(process)
        self.api = Client.admin_of(self.web)

    def rows(self, query, *parameters):
        with psycopg.connect(self.postgres.url) as connection:
            return connection.execute(query, parameters).fetchall()

    def logged(self):
        lines = self._log.read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines if line.startswith("{")]


@pytest.fixture(scope="module")
def cluster(services, tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(services, tmp_path_factory.mktemp("cluster"), stack)
